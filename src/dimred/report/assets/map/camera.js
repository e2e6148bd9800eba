// From the coordinates of a map to places on the screen. All axes share one scale.

import { extent, once } from "../common/arrays.js";

/** `x` and `y` shift the view, in units of the frame's height. `yaw` and `pitch` turn a 3-D map. */
export const HOME = { zoom: 1, x: 0, y: 0, yaw: 0.6, pitch: 0.4 };
const MOST_ZOOM = 500;
const FILL = 0.9;

export const boundsOf = once(extent);

export const cameraText = (camera) =>
  Object.keys(HOME)
    .map((key) => Number(camera[key].toFixed(4)))
    .join("_");

export function readCamera(text) {
  const [zoom, x, y, yaw, pitch] = (text ?? "").split("_").map(Number);
  return zoom > 0 && Number.isFinite(x + y + yaw + pitch) ? { zoom, x, y, yaw, pitch } : HOME;
}

/** The camera after zooming by `factor` around a place on the screen. */
export function zoomed(camera, frame, factor, [px, py] = centreOf(frame)) {
  const zoom = Math.min(MOST_ZOOM, Math.max(0.5, camera.zoom * factor));
  const [cx, cy] = centreOf(frame);
  const about = (shift, pivot) => pivot + ((shift - pivot) * zoom) / camera.zoom;
  return {
    ...camera,
    zoom,
    x: about(camera.x, (px - cx) / frame.height),
    y: about(camera.y, (py - cy) / frame.height),
  };
}

export const panned = (camera, frame, dx, dy) => ({
  ...camera,
  x: camera.x + dx / frame.height,
  y: camera.y + dy / frame.height,
});

export const turned = (camera, dx, dy) => ({
  ...camera,
  yaw: camera.yaw + dx / 120,
  pitch: Math.min(Math.PI / 2, Math.max(-Math.PI / 2, camera.pitch + dy / 120)),
});

const centreOf = ({ left, top, width, height }) => [left + width / 2, top + height / 2];

/** Per axis, how one unit along it moves a point right, down and towards the viewer. */
function directions(dimensions, { yaw, pitch }) {
  if (dimensions < 3)
    return [
      [1, 0, 0],
      [0, -1, 0],
    ];
  const [sin, cos, rise, level] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [
    [cos, -sin * rise, -sin * level],
    [-sin, -cos * rise, -cos * level],
    [0, -level, rise],
  ];
}

/** The places `x` and `y` of all points, their `depth` from 0 (far) to 1, and `place` for any other point. */
export function project(axes, camera, frame) {
  const bounds = axes.map(boundsOf);
  const spans = bounds.map(([low, high]) => high - low);
  const middles = bounds.map(([low, high]) => (low + high) / 2);
  const diagonal = Math.hypot(...spans) || 1;
  const fit =
    axes.length === 3
      ? Math.min(frame.width, frame.height) / diagonal
      : FILL * Math.min(frame.width / (spans[0] || diagonal), frame.height / (spans[1] ?? 0));
  const scale = fit * camera.zoom;
  const [cx, cy] = centreOf(frame);
  const origin = [cx + camera.x * frame.height, cy + camera.y * frame.height];
  const steps = directions(axes.length, camera);

  const n = axes[0].length;
  const [x, y, depth] = [...origin, 0.5].map((start) => new Float32Array(n).fill(start));
  axes.forEach((values, axis) => {
    const [right, down, near] = steps[axis];
    for (let i = 0; i < n; i++) {
      const offset = values[i] - middles[axis];
      x[i] += scale * right * offset;
      y[i] += scale * down * offset;
      depth[i] += (near * offset) / diagonal;
    }
  });
  // In one dimension, evenly spread heights keep the points from hiding each other.
  if (axes.length === 1)
    for (let i = 0; i < n; i++) y[i] = cy + (((i * 0.6180339887) % 1) - 0.5) * 0.4 * frame.height;

  const place = (point) =>
    origin.map((start, side) =>
      point.reduce((sum, value, axis) => sum + scale * steps[axis][side] * (value - middles[axis]), start),
    );
  const valueAt = (axis, pixel) => middles[axis] + (pixel - origin[axis]) / (scale * steps[axis][axis]);
  return { x, y, depth, place, valueAt };
}
