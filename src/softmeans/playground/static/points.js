// Draws the points. A canvas takes too long over thousands of paths, so each shape is traced once
// and then stamped into a layer of pixels.

import { GRAY, blend, trace } from "./marks.js";

const NOISE = -1;
const NOISE_COLOR = [86, 97, 112];

const layers = new WeakMap();

/** A point's radius in pixels: smaller on a small board or a crowded one. */
export function pointRadius(width, count) {
  return Math.max(1.75, Math.min(3 + width / 200, width / 11.5 / count ** 0.45));
}

/** Return a shape's pixels. Their red is how much is colored, and the rest is a white outline. */
function stencil(shape, radius, side) {
  const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, side / 2, side / 2);
  if (shape === NOISE) {
    const arm = 0.8 * radius;
    for (const up of [-arm, arm]) {
      context.moveTo(-arm, -up);
      context.lineTo(arm, up);
    }
    Object.assign(context, { strokeStyle: "red", lineWidth: 1.5, lineCap: "round" }).stroke();
  } else {
    trace(context, shape, 0, 0, radius);
    Object.assign(context, { fillStyle: "red", lineJoin: "round" }).fill();
    if (radius >= 3) context.stroke();
  }
  return context.getImageData(0, 0, side, side);
}

/** Lay a stencil over an image, with its corner at (left, top). */
function stamp({ data, width, height }, { data: marks, width: side }, left, top, color) {
  for (let y = Math.max(0, top); y < Math.min(height, top + side); y++) {
    for (let x = Math.max(0, left); x < Math.min(width, left + side); x++) {
      const from = 4 * ((y - top) * side + x - left);
      const opacity = marks[from + 3];
      if (!opacity) continue;
      const to = 4 * (y * width + x);
      const share = opacity / (data[to + 3] += opacity * (1 - data[to + 3] / 255));
      for (let i = 0; i < 3; i++) {
        const ink = 255 + (marks[from] / 255) * (color[i] - 255);
        data[to + i] += share * (ink - data[to + i]);
      }
    }
  }
}

/** Return a canvas's empty layer, which is made again only when its size or the radius changes. */
function layerOf(canvas, radius) {
  const { width, height } = canvas;
  const key = `${width} ${height} ${radius}`;
  if (layers.get(canvas)?.key !== key) {
    const sheet = new OffscreenCanvas(width, height);
    layers.set(canvas, { key, sheet, image: new ImageData(width, height), stencils: {} });
  }
  layers.get(canvas).image.data.fill(0);
  return layers.get(canvas);
}

export function drawPoints({ context, width, height, at }, points, memberships, radius) {
  const { sheet, image, stencils } = layerOf(context.canvas, radius);
  const k = memberships?.length / points.length;
  const side = Math.ceil(2 * (1.6 * radius + 1) * devicePixelRatio);
  const corner = (center) => Math.round(center * devicePixelRatio - side / 2);
  for (let i = 0; i < points.length; i++) {
    const place = at(points[i]);
    const { color, strongest } = memberships ? blend(memberships, i, k) : { color: GRAY, strongest: 0 };
    stencils[strongest] ??= stencil(strongest, radius, side);
    const ink = strongest === NOISE ? NOISE_COLOR : color;
    stamp(image, stencils[strongest], corner(place[0]), corner(place[1]), ink);
  }
  sheet.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(sheet, 0, 0, width, height);
}
