// The board under a pointer and a keyboard: select, add, paint, and move a mean.

import { setup } from "./api.js";
import { byId, html } from "./dom.js";
import { pointRadius } from "./points.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const BRUSH_RADIUS = 4; // in the board's units
const DAB_SPACING = 7; // pixels of travel for each painted point

const canvas = byId("canvas");
const handles = byId("handles");

const within = (value, limit) => Math.round(100 * Math.min(Math.max(value, 0), limit)) / 100;
const onBoard = ([x, y]) => [within(x, setup.width), within(y, setup.height)];
const pixelsApart = ([x, y], [u, v]) =>
  (Math.hypot(x - u, y - v) * canvas.clientWidth) / setup.width;

function positionOf(event) {
  const { left, bottom, width, height } = canvas.getBoundingClientRect();
  const [across, up] = [(event.clientX - left) / width, (bottom - event.clientY) / height];
  return onBoard([across * setup.width, up * setup.height]);
}

function put(element, [x, y]) {
  element.style.left = `${(100 * x) / setup.width}%`;
  element.style.bottom = `${(100 * y) / setup.height}%`;
}

/** Return a function that makes the move an arrow key asks for, or null for other keys. */
function arrowMove(event) {
  if (!ARROWS[event.key] || event.altKey || event.metaKey) return null;
  event.preventDefault();
  const [across, up] = ARROWS[event.key].map((way) => way * (event.shiftKey ? 0.5 : 2));
  return ([x, y]) => onBoard([x + across, y + up]);
}

/** Report a press that travels as a drag, with whether it has moved before, and others as a tap. */
function follow(press, { onDrag, onTap }) {
  if (press.button !== 0 || !press.isPrimary) return;
  const { target } = press;
  const slack = press.pointerType === "touch" ? 8 : 3;
  let dragging = false;
  target.setPointerCapture(press.pointerId);
  target.onpointermove = (event) => {
    const travel = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (!event.isPrimary || (!dragging && travel <= slack)) return;
    onDrag(positionOf(event), dragging);
    dragging = true;
  };
  target.onpointerup = target.onpointercancel = (event) => {
    target.onpointermove = target.onpointerup = target.onpointercancel = null;
    if (!dragging && event.type === "pointerup") onTap?.(positionOf(press));
  };
}

/** Scatter points along a stroke, like a spray can. */
function spray(from, to, count) {
  return Array.from({ length: count }, (_, i) => {
    const [angle, reach] = [2 * Math.PI * Math.random(), BRUSH_RADIUS * Math.sqrt(Math.random())];
    const [x, y] = from.map((start, axis) => start + ((to[axis] - start) * (i + 1)) / count);
    return onBoard([x + reach * Math.cos(angle), y + reach * Math.sin(angle)]);
  });
}

/** Send the board's gestures to the lesson, each through `act`. */
export function listenToBoard(lesson, act) {
  function selectOrAdd(position, slack) {
    const { points, selected } = lesson.state;
    const gaps = points.map((point) => pixelsApart(point, position));
    const nearest = gaps.indexOf(Math.min(...gaps));
    if (gaps[nearest] <= pointRadius(canvas.clientWidth, points.length) + slack) {
      lesson.select(nearest === selected ? null : nearest);
    } else lesson.addPoints([position], false);
  }

  canvas.onpointerdown = (press) => {
    let last = positionOf(press);
    let painted = false;
    follow(press, {
      onTap: (position) => act(() => selectOrAdd(position, press.pointerType === "touch" ? 9 : 3)),
      onDrag(position) {
        const count = Math.floor(pixelsApart(last, position) / DAB_SPACING) || Number(!painted);
        if (!count) return;
        const [added, continued] = [spray(last, position, count), painted];
        act(() => lesson.addPoints(added, continued));
        [last, painted] = [position, true];
      },
    });
  };

  let cursor = [setup.width / 2, setup.height / 2];
  put(byId("cursor"), cursor);
  canvas.onkeydown = (event) => {
    const move = arrowMove(event);
    if (move) put(byId("cursor"), (cursor = move(cursor)));
    else if (event.key === "Escape") act(() => lesson.select(null));
    else if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      const position = cursor;
      act(() => selectOrAdd(position, 3));
    }
  };

  const meanOf = (event) => [...handles.children].indexOf(event.target);
  handles.onpointerdown = (press) => {
    const mean = meanOf(press);
    follow(press, { onDrag: (to, continued) => act(() => lesson.moveMean(mean, () => to, continued)) });
  };
  handles.onkeydown = (event) => {
    const move = arrowMove(event);
    if (move) act(() => lesson.moveMean(meanOf(event), move, event.repeat));
  };
}

/** Lay an invisible button over each drawn mean. Buttons are kept, and with them focus and drags. */
export function placeHandles(means) {
  while (handles.children.length > means.length) handles.lastChild.remove();
  means.forEach((mean, j) => {
    const handle = handles.children[j] ?? handles.appendChild(html("button"));
    handle.ariaLabel = `Mean ${j + 1} at ${mean.map((value) => value.toFixed(1)).join(", ")}`;
    handle.setAttribute("aria-describedby", "board-keys");
    put(handle, mean);
  });
}
