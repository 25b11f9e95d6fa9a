// A small line chart, for the objective and for the indices of k.

import { figure, svg } from "./dom.js";

const [WIDTH, HEIGHT] = [280, 160];
const [LEFT, RIGHT, TOP, BOTTOM] = [42, WIDTH - 10, 8, HEIGHT - 32];

/** Round values that cover a range in about `count` steps, none finer than `finest`. */
function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low || Math.abs(high) || 1) / count, finest);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough * 0.999);
  const first = Math.floor(low / step);
  const steps = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: steps + 1 }, (_, i) => (first + i) * step);
}

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);

/** Label a tick, in the unit that suits the axis's largest value. */
function short(value, size) {
  if (value && size >= 1e6 && size < 1e9) return `${figure(value / 1e6)}M`;
  if (value && size >= 1e4 && size < 1e6) return `${figure(value / 1e3)}k`;
  return figure(value, size < 1e-3 ? 2 : 4);
}

/**
 * Chart `ys` over `xs`, at least as far as x = `least`; values that are null are left out.
 * `chosen` is an x to highlight, and `hollow(x)` picks the dots that are drawn open.
 */
export function lineChart({ xs, ys, least = 0, label, axis, chosen, hollow }) {
  const dots = xs.map((x, i) => [x, ys[i]]).filter(([, y]) => y !== null);
  const values = dots.map(([, y]) => y);
  const [first, last] = [xs[0] ?? 1, Math.max(least, ...xs)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const size = Math.max(Math.abs(low), Math.abs(high));
  // The axis fits the values, but never so closely that a negligible change looks steep.
  const levels = values.length ? ticks(low, high, 4, size / 50) : [];
  const across = scale(first - 0.4, last + 0.4, LEFT, RIGHT);
  const up = scale(levels[0], levels.at(-1), BOTTOM, TOP);
  const text = (x, y, anchor, content) => svg("text", { x, y, "text-anchor": anchor }, content);
  const rule = (y) => svg("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y, y2: y });
  const band = (x) => ({ x: across(x) - 9, width: 18, y: TOP, height: BOTTOM + 10, rx: 4 });
  const marked = dots.length > 40 ? dots.slice(-1) : dots;
  const labelled = ticks(first, last, last > 12 ? 6 : 12, 1).filter((x) => x >= first && x <= last);

  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    chosen ? svg("rect", { class: "chosen", ...band(chosen) }) : [],
    rule(BOTTOM),
    levels.map((y) => [rule(up(y)), text(LEFT - 5, up(y) + 4, "end", short(y, size))]),
    labelled.map((x) => text(across(x), BOTTOM + 14, "middle", x)),
    text((LEFT + RIGHT) / 2, HEIGHT - 3, "middle", axis),
    svg("polyline", { points: dots.map(([x, y]) => [across(x), up(y)]).join(" ") }),
    marked.map(([x, y]) =>
      svg(
        "circle",
        { cx: across(x), cy: up(y), r: x === chosen ? 5 : 2.75, class: hollow(x) ? "hollow" : "" },
        svg("title", {}, `${x}: ${figure(y, 6)}`),
      ),
    ),
  );
}
