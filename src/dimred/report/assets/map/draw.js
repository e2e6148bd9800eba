// Draws a scene on a canvas, for the screen, for print and for a saved picture alike.
//
// A scene has the map's `axes` and their `titles`, the samples' `ids` and a `coloring`. It may also have `ticks`,
// `shapes` (a number per point), the masks `selected`, `kept` and `front`, and a `focus`: the `row` of one
// sample with the rows of its true `neighbors`. If it is `labelled`, names are written on the map.

import { sizeOf } from "../common/arrays.js";
import { drawAxes, frameOf } from "./axes.js";
import { project } from "./camera.js";
import { drawNames } from "./names.js";
import { Raster } from "./raster.js";
import { trace } from "./shapes.js";
import { FONT, FROM_ZERO, mix, toRgb } from "./theme.js";

const MOST_RIMMED = 3000; // up to here, a pale rim keeps overlapping markers apart
const MOST_OUTLINED = 50; // a selection this small would be hard to see without an outline
const FAINTEST = 0.45;
const GAP = 2;
const DEPTHS = 256;
const [KEPT, SELECTED, FRONT] = [1, 2, 4];

/** Returns where the points lie (`places`), which shows where (`raster`), and their `frame`. */
export function drawScene(pen, scene, camera, { width, height, density, theme }) {
  const frame = frameOf(scene, width, height);
  const places = project(scene.axes, camera, frame);
  const room = Math.min(frame.width, frame.height) * Math.sqrt(camera.zoom);
  const fitting = (0.2 * room) / Math.sqrt(scene.ids.length);
  const radius = Math.max(scene.shapes ? 2.5 : 0.9, Math.min(5.5, fitting));
  // Markers that cannot get smaller get fainter, so that density still shows.
  const opacity = Math.max(FAINTEST, Math.min(0.9, fitting));
  const raster = new Raster(frame, density, toRgb(theme.paper));
  paintPoints(raster, scene, places, { radius, opacity }, theme);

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
  drawNames(pen, scene, { places, raster, frame }, theme);
  pen.restore();
  return { frame, places, raster };
}

/** The rows of each layer, from the lowest layer up. Within it, those `beneath` and then from far to near. */
function layersOf({ selected, kept, front }, depth, beneath) {
  const buckets = [];
  for (let i = 0; i < depth.length; i++) {
    const layer = (front?.[i] ? FRONT : 0) + (selected?.[i] ? SELECTED : kept?.[i] ? KEPT : 0);
    ((buckets[layer] ??= [])[beneath(i) ? 0 : 1 + Math.max(0, Math.floor(depth[i] * DEPTHS))] ??= []).push(i);
  }
  return buckets.map((byDepth) => byDepth.flat());
}

function paintPoints(raster, scene, { x, y, depth }, { radius, opacity }, theme) {
  const { coloring, shapes, selected, kept, front } = scene;
  const paper = toRgb(theme.paper);
  const full = coloring.colors.map((color) => toRgb(theme.adapt(color)));
  // A scale must stay readable outside the selection, so there only an outline marks it.
  const isScale = Boolean(coloring.values);
  const faded = !isScale && (selected || kept || front) ? full.map((rgb) => mix(paper, rgb, 0.17)) : full;
  const outlined = kept || front || (selected && sizeOf(selected) <= MOST_OUTLINED);
  const outlines = {
    [KEPT]: theme.kept,
    [SELECTED]: (isScale || outlined) && theme.ink,
    [FRONT]: isScale && !selected && theme.ink,
  };

  // Zeros must not hide a rare count. But in a crowded map, a few counts on top would hide all the zeros.
  const zerosBeneath = coloring.ramp === FROM_ZERO && opacity > FAINTEST;
  layersOf(scene, depth, (i) => zerosBeneath && !coloring.codes[i]).forEach((rows, layer) => {
    const size = layer && rows.length <= MOST_OUTLINED ? Math.max(radius, 3.5) : radius;
    const [colors, outline] = [layer ? full : faded, outlines[layer % FRONT || layer]];
    const paint = (brush, i, rgb) => brush(i, x[i], y[i], shapes ? shapes[i] : 0, rgb);
    const underlay = (margin, rgb) => {
      const wide = raster.brush(size + margin);
      for (const i of rows) paint(wide, i, rgb);
    };
    if (outline) {
      // On a scale, a gap keeps the outline from being read as a value.
      underlay(isScale ? GAP + 1 : Math.min(1.5, size), toRgb(outline));
      if (isScale) underlay(GAP, paper);
    }
    const rim = !outline && x.length <= MOST_RIMMED && raster.brush(size + 0.5, 0.7);
    const fill = raster.brush(size, outline ? 1 : opacity);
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
