// Draws a board on a canvas, back to front: field, points, trails, selection, means.

import { setup } from "./api.js";
import { blend, css, trace } from "./marks.js";
import { drawPoints, pointRadius } from "./points.js";

const INK = "#1b2430";
const FONT = getComputedStyle(document.documentElement).fontFamily;

/**
 * Draw a scene. `trail` lists the means after each update; `memberships` is n×k, row by row.
 * `selection` is {point, means, memberships}, and a scene without `axes` is a small copy.
 */
export function drawBoard(canvas, { points, trail, memberships, field, reaches, selection, axes }) {
  const pen = prepare(canvas);
  if (!pen.width) return; // not laid out, as in a hidden frame
  const means = trail.at(-1);
  if (field) drawField(pen, field, means.length);
  if (axes) drawAxes(pen);
  const radius = pointRadius(pen.width, points.length);
  drawPoints(pen, points, memberships, radius);
  const meanRadius = 7 + pen.width / (axes ? 110 : 200);
  means.forEach((_, j) => drawTrail(pen, trail.map((earlier) => pen.at(earlier[j])), j));
  reaches?.forEach((reach, j) => drawReach(pen, pen.at(means[j]), reach));
  if (selection) drawSelection(pen, selection, radius);
  means.forEach((mean, j) => drawMean(pen, pen.at(mean), j, meanRadius));
}

/** Draw a throwaway scene, so that the browser has compiled this code before the first click. */
export function rehearse(canvas) {
  const many = (length, make) => Array.from({ length }, make);
  const anywhere = () => [setup.width * Math.random(), setup.height * Math.random()];
  const lines = [many(300, anywhere)];
  const percent = many(3 * 90 * 60, (_, i) => i % 50);
  drawBoard(canvas, {
    points: many(2000, anywhere),
    trail: many(2, () => many(3, anywhere)),
    memberships: many(3 * 2000, () => Math.random() / 2),
    field: { columns: 90, rows: 60, percent, contours: lines, borders: lines },
    axes: true,
  });
}

function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
    [canvas.width, canvas.height] = pixels;
  }
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = context.lineCap = "round";
  const at = (xy) => [(xy[0] / setup.width) * width, (1 - xy[1] / setup.height) * height];
  return { context, width, height, at, textSize: Math.max(10, width / 62) };
}

function stroke(context, lines, color, width, dashes = []) {
  context.beginPath();
  for (const line of lines) {
    context.moveTo(...line[0]);
    for (const stop of line) context.lineTo(stop[0], stop[1]);
  }
  context.setLineDash(dashes);
  Object.assign(context, { strokeStyle: color, lineWidth: width }).stroke();
  context.setLineDash([]);
}

/** The field is deeper where one cluster is surer, and white where all are equal. */
function drawField({ context, width, height, at }, field, k) {
  const { columns, rows, percent } = field;
  const image = new ImageData(columns, rows);
  const even = k > 1 ? 1 / k : 0;
  for (let cell = 0; cell < columns * rows; cell++) {
    const { color, top } = blend(percent, cell, k, 100);
    const depth = 0.04 + (0.26 * Math.max(0, top - even)) / (1 - even);
    const pixel = 4 * ((rows - 1 - Math.floor(cell / columns)) * columns + (cell % columns));
    for (let i = 0; i < 3; i++) image.data[pixel + i] = 255 + depth * (color[i] - 255);
    image.data[pixel + 3] = 255;
  }
  const small = new OffscreenCanvas(columns, rows);
  small.getContext("2d").putImageData(image, 0, 0);
  // The samples at the edges lie on the board's edges, so half of each outer pixel is cut.
  context.drawImage(small, 0.5, 0.5, columns - 1, rows - 1, 0, 0, width, height);
  const placed = (lines) => lines.map((line) => line.map(at));
  context.lineCap = "butt";
  stroke(context, placed(field.contours), "#8994a3", 1, [2, 3]);
  stroke(context, placed(field.borders), "#8994a3", 1);
  context.lineCap = "round";
}

function drawAxes({ context, height, at, textSize }) {
  Object.assign(context, { font: `${textSize}px ${FONT}`, fillStyle: "#566170", textAlign: "center" });
  for (let value = 20; value < setup.width; value += 20) {
    const [x, y] = at([value, value]);
    context.fillRect(x, height - 4, 1, 4);
    context.fillText(value, x, height - 7);
    if (value >= setup.height) continue;
    context.fillRect(0, y, 4, 1);
    context.fillText(value, 7 + 0.6 * textSize, y + 0.36 * textSize);
  }
}

function drawTrail({ context, textSize }, stops, cluster) {
  if (stops.length < 2) return;
  stroke(context, [stops], "#ffffffb0", 0.45 * textSize);
  stroke(context, [stops], INK, 0.15 * textSize);
  Object.assign(context, { fillStyle: "white", lineWidth: 1.25 });
  stops.slice(0, -1).forEach(([x, y], i) => {
    // Late stops crowd together, and marking each would hide the line.
    const [nextX, nextY] = stops[i + 1];
    if (i > 0 && Math.hypot(nextX - x, nextY - y) < 7) return;
    trace(context, cluster, x, y, (i === 0 ? 0.55 : 0.27) * textSize);
    context.fill();
    context.stroke();
  });
}

/** The ring on which a point is half typical of a mean. */
function drawReach({ context, width }, [x, y], reach) {
  context.beginPath();
  context.arc(x, y, (reach / setup.width) * width, 0, 2 * Math.PI);
  context.setLineDash([7, 6]);
  Object.assign(context, { strokeStyle: INK, lineWidth: 1.5 }).stroke();
  context.setLineDash([]);
}

function drawSelection({ context, at, textSize }, { point, means, memberships }, radius) {
  const [x, y] = at(point);
  const spokes = means.map((mean) => [[x, y], at(mean)]);
  stroke(context, spokes, "#1b2430a0", 1, [5, 4]);
  context.beginPath();
  context.arc(x, y, radius + 5, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: INK, lineWidth: 2.25 }).stroke();
  spokes.forEach(([, [meanX, meanY]], j) => {
    if (Math.hypot(meanX - x, meanY - y) < 56 || memberships[j] < 0.005) return;
    write(context, memberships[j].toFixed(2), (x + meanX) / 2, (y + meanY) / 2, 1.25 * textSize);
  });
}

function drawMean({ context }, [x, y], cluster, radius) {
  trace(context, cluster, x, y, radius);
  Object.assign(context, { strokeStyle: "white", lineWidth: 6 }).stroke();
  Object.assign(context, { fillStyle: css(setup.colors[cluster]) }).fill();
  Object.assign(context, { strokeStyle: INK, lineWidth: 2 }).stroke();
  write(context, cluster + 1, x, y, radius * 1.1 + 1, "white", INK, 2.25);
}

function write(context, text, x, y, size, color = INK, halo = "white", haloWidth = 4) {
  Object.assign(context, { font: `bold ${size}px ${FONT}`, textAlign: "center" });
  Object.assign(context, { fillStyle: color, strokeStyle: halo, lineWidth: haloWidth });
  context.strokeText(text, x, y + 0.36 * size);
  context.fillText(text, x, y + 0.36 * size);
}
