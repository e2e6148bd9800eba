// Draws a scene on a canvas, for the screen, for print and for a saved picture alike.
//
// A scene has the map's `axes` and their `titles`, the samples' `ids` and a `coloring`. It may also have
// `shapes` (a number per point), the masks `selected`, `kept` and `front`, and a `focus`: the `row` of one
// sample with the rows of its true `neighbors`.

import { sizeOf } from "../common/arrays.js";
import { drawAxes, frameOf, label } from "./axes.js";
import { project } from "./camera.js";
import { Raster } from "./raster.js";
import { trace } from "./shapes.js";
import { FONT, mix, toRgb } from "./theme.js";

const MOST_NAMED = 30; // in a map of so few samples, each is named
const MOST_RIMMED = 3000; // up to here, a pale rim keeps overlapping markers apart
const MOST_OUTLINED = 50; // a selection this small would be hard to see without an outline
const DEPTHS = 256;
const [KEPT, SELECTED, FRONT] = [1, 2, 4];

/** Returns where the points lie (`places`), which shows where (`raster`), and their `frame`. */
export function drawScene(pen, scene, camera, { width, height, density, theme }) {
  const frame = frameOf(scene.axes.length, width, height);
  const places = project(scene.axes, camera, frame);
  const room = Math.min(frame.width, frame.height) * Math.sqrt(camera.zoom);
  const radius = Math.max(
    scene.shapes ? 2.5 : 0.9,
    Math.min(5.5, (0.17 * room) / Math.sqrt(scene.ids.length)),
  );
  const raster = new Raster(frame, density, toRgb(theme.paper));
  paintPoints(raster, scene, places, radius, theme);

  pen.save();
  pen.scale(density, density);
  pen.fillStyle = theme.paper;
  pen.fillRect(0, 0, width, height);
  pen.putImageData(raster.image, raster.left, raster.top);
  pen.font = `12px ${FONT}`;
  drawAxes(pen, scene, places, frame, theme);
  pen.beginPath();
  pen.rect(frame.left, frame.top, frame.width, frame.height);
  pen.clip();
  if (scene.focus) drawFocus(pen, scene.focus, places, radius, theme);
  const named = scene.ids.length <= MOST_NAMED ? [...scene.ids.keys()] : [];
  drawNames(pen, new Set(scene.focus ? [scene.focus.row, ...named] : named), scene.ids, places, frame, theme);
  pen.restore();
  return { frame, places, raster };
}

/** The rows of each layer, from the lowest layer up and within it from far to near. */
function layersOf({ selected, kept, front }, depth) {
  const buckets = [];
  for (let i = 0; i < depth.length; i++) {
    const layer = (front?.[i] ? FRONT : 0) + (selected?.[i] ? SELECTED : kept?.[i] ? KEPT : 0);
    ((buckets[layer] ??= [])[Math.max(0, Math.floor(depth[i] * DEPTHS))] ??= []).push(i);
  }
  return buckets.map((byDepth) => byDepth.flat());
}

function paintPoints(raster, scene, { x, y, depth }, radius, theme) {
  const { coloring, shapes, selected, kept, front } = scene;
  const paper = toRgb(theme.paper);
  const full = coloring.colors.map((color) => toRgb(theme.adapt(color)));
  const faded = selected || kept || front ? full.map((rgb) => mix(paper, rgb, 0.17)) : full;
  const outlined = selected && (kept || front || sizeOf(selected) <= MOST_OUTLINED);
  const outlines = { [KEPT]: toRgb(theme.kept), [SELECTED]: outlined && toRgb(theme.ink) };

  layersOf(scene, depth).forEach((rows, layer) => {
    const size = layer && rows.length <= MOST_OUTLINED ? Math.max(radius, 3.5) : radius;
    const [colors, outline] = [layer ? full : faded, outlines[layer % FRONT]];
    const paint = (brush, i, rgb) => brush(i, x[i], y[i], shapes ? shapes[i] : 0, rgb);
    if (outline) {
      const wide = raster.brush(size + Math.min(1.5, size));
      for (const i of rows) paint(wide, i, outline);
    }
    const rim = !outline && x.length <= MOST_RIMMED && raster.brush(size + 0.5, 0.7);
    const fill = raster.brush(size, outline ? 1 : 0.9);
    for (const i of rows) {
      if (rim) paint(rim, i, paper);
      paint(fill, i, colors[coloring.codes[i]]);
    }
  });
}

/** A ring around one sample, and a line from it to each of its true neighbours. */
function drawFocus(pen, { row, neighbors }, { x, y }, radius, theme) {
  function ring(i, size) {
    pen.beginPath();
    pen.arc(x[i], y[i], size, 0, 2 * Math.PI);
    pen.stroke();
  }
  pen.strokeStyle = theme.ink;
  for (const other of neighbors) {
    trace(pen, [
      [x[row], y[row]],
      [x[other], y[other]],
    ]);
    pen.stroke();
    ring(other, radius + 1.5);
  }
  pen.lineWidth = 2.5;
  ring(row, radius + 5);
}

/** Each name lies towards the middle of the map, and moves up or down until it covers no other name. */
function drawNames(pen, rows, ids, { x, y }, frame, theme) {
  const taken = [];
  pen.fillStyle = theme.ink;
  pen.textAlign = "left";
  for (const i of rows) {
    const width = pen.measureText(ids[i]).width;
    const left = x[i] < frame.left + frame.width / 2 ? x[i] + 12 : x[i] - 12 - width;
    const isFree = (top) =>
      taken.every(
        (other) => Math.abs(other.top - top) >= 13 || other.left > left + width || other.right < left,
      );
    const top = [0, -13, 13, -26, 26].map((shift) => y[i] + shift).find(isFree);
    if (top === undefined) continue;
    taken.push({ left, right: left + width, top });
    label(pen, ids[i], left, top, theme);
  }
}
