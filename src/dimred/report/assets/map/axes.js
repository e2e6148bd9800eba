// The axes around a flat map, and the box around a 3-D one.

import { toStep } from "../common/text.js";
import { boundsOf } from "./camera.js";
import { trace } from "./shapes.js";

const TICK_SPACING = 70;

/** The part of a canvas that the points take. */
export function frameOf({ axes: { length }, ticks }, width, height) {
  const left = [8, ticks ? 52 : 20, 1][length - 1];
  const bottom = length === 3 ? 1 : ticks ? 38 : 20;
  return { left, top: 1, width: width - left - 2, height: height - bottom - 1 };
}

export function drawAxes(pen, { axes, titles, ticks }, places, frame, theme) {
  pen.strokeStyle = `${theme.soft}66`;
  pen.fillStyle = theme.soft;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  if (axes.length === 3) drawBox(pen, axes.map(boundsOf), titles, places, frame, theme);
  else drawFrame(pen, titles.slice(0, axes.length), frame, ticks ? 30 : 12);
  if (ticks && axes.length < 3) drawTicks(pen, axes.length, places, frame);
}

/** Round values between two ends, as many as suit an axis of this `length`, each with its text. */
function roundValues(low, high, length) {
  const rough = (high - low) / Math.max(2, length / TICK_SPACING);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= 0.8 * rough);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  return values.map((value) => [value, toStep(value, 0.99 * unit)]);
}

/** The title of the first axis lies so far `below` the frame. */
function drawFrame(pen, [across, up], { left, top, width, height }, below) {
  pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
  pen.fillText(across, left + width / 2, top + height + below);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(up ?? "", -(top + height / 2), 8);
  pen.restore();
}

function drawTicks(pen, dimensions, { place, valueAt }, { left, top, width, height }) {
  const [right, bottom] = [left + width, top + height];
  for (const [value, text] of roundValues(valueAt(0, left + 12), valueAt(0, right - 12), width)) {
    const [x] = place([value]);
    pen.fillRect(x - 0.5, bottom, 1, 4);
    pen.fillText(text, x, bottom + 13);
  }
  if (dimensions === 1) return;
  pen.textAlign = "right";
  for (const [value, text] of roundValues(valueAt(1, bottom - 6), valueAt(1, top + 6), height)) {
    const [, y] = place([0, value]);
    pen.fillRect(left - 4, y - 0.5, 4, 1);
    pen.fillText(text, left - 6, y, left - 20);
  }
}

/** The twelve edges of the box. Each axis is named at the middle of its lowest or leftmost edge. */
function drawBox(pen, bounds, titles, { place }, frame, theme) {
  const corner = (bits) => place(bounds.map((ends, axis) => ends[(bits >> axis) & 1]));
  bounds.forEach((_, axis) => {
    const starts = [0, 1, 2, 3, 4, 5, 6, 7].filter((bits) => !((bits >> axis) & 1));
    const edges = starts.map((bits) => [corner(bits), corner(bits | (1 << axis))]);
    for (const edge of edges) {
      trace(pen, edge);
      pen.stroke();
    }
    const middles = edges.map(([from, to]) => [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2]);
    const [[x, y]] = middles.sort((a, b) => (axis === 2 ? a[0] - b[0] : b[1] - a[1]));
    const half = pen.measureText(titles[axis]).width / 2;
    label(pen, titles[axis], Math.max(frame.left + half, x), y + (axis === 2 ? 0 : 12), theme);
  });
}

/** Text that stays readable on top of points. */
export function label(pen, text, x, y, theme) {
  pen.save();
  pen.strokeStyle = theme.paper;
  pen.lineWidth = 4;
  pen.lineJoin = "round";
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  pen.restore();
}
