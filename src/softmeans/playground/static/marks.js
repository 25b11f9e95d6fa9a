// Each cluster has a color, a shape and a number, so any one of the three tells it apart.

import { setup } from "./api.js";
import { svg } from "./dom.js";

/** Corners around the origin, at radii that repeat; the first points up, turned by `turn`. */
function polygon(corners, radii, turn = 0) {
  return Array.from({ length: corners }, (_, i) => {
    const angle = 2 * Math.PI * (i / corners + turn);
    const radius = radii[i % radii.length];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

const SHAPES = [
  polygon(16, [1]), // circle
  polygon(4, [1.25], 1 / 8), // square
  polygon(3, [1.45]), // triangle
  polygon(4, [1.3]), // diamond
  polygon(3, [1.45], 1 / 2),
  polygon(10, [1.5, 0.72]), // star
  polygon(12, [1.25, 0.68, 1.25], 1 / 24), // plus
  polygon(3, [1.45], 1 / 4),
  polygon(3, [1.45], 3 / 4),
  polygon(8, [1.6, 0.7], 1 / 8),
  polygon(5, [1.15]),
  polygon(8, [1.6, 0.7]),
];

export const GRAY = [122, 131, 143];

export const css = ([red, green, blue]) => `rgb(${red | 0},${green | 0},${blue | 0})`;

/**
 * Mix the clusters' colors by one row of memberships, given in parts of `whole`.
 * What the row leaves over is noise, and gray; `strongest` is -1 where that is the largest part.
 */
export function blend(memberships, row, k, whole = 1) {
  let red = 0, green = 0, blue = 0, rest = 1, top = 0, strongest = 0;
  for (let j = 0; j < k; j++) {
    const share = memberships[row * k + j] / whole;
    const color = setup.colors[j];
    red += share * color[0];
    green += share * color[1];
    blue += share * color[2];
    rest -= share;
    if (share > top) {
      top = share;
      strongest = j;
    }
  }
  const color = [red + rest * GRAY[0], green + rest * GRAY[1], blue + rest * GRAY[2]];
  return { color, top, strongest: rest > top ? -1 : strongest };
}

/** Begin a path on a canvas with a cluster's shape. */
export function trace(context, cluster, x, y, radius) {
  context.beginPath();
  if (cluster === 0) return context.arc(x, y, radius, 0, 2 * Math.PI);
  for (const [right, down] of SHAPES[cluster]) {
    context.lineTo(x + radius * right, y + radius * down);
  }
  context.closePath();
}

/** A cluster's shape, to stand beside its number in text. */
export function icon(cluster) {
  return svg(
    "svg",
    { class: "mark", viewBox: "-1.5 -1.5 3 3", "aria-hidden": true },
    svg("polygon", { points: SHAPES[cluster].join(" "), fill: css(setup.colors[cluster]) }),
  );
}
