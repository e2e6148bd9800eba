// Markers painted straight into pixels. This draws 100,000 points within a frame or two and needs no WebGL.
// Each pixel also records the point that was painted there last, so a hover names the point that is seen.

import { SHAPES, SHAPE_REACH, inside } from "./shapes.js";

const SUBPIXELS = [-3 / 8, -1 / 8, 1 / 8, 3 / 8];

/** The pixels that a marker touches, as triples of x, y and coverage from 1 to 16. */
function stamp(shape, radius) {
  const [cells, reach] = [[], Math.ceil(radius * SHAPE_REACH)];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      let cover = 0;
      for (const u of SUBPIXELS)
        for (const v of SUBPIXELS) cover += inside(shape, (x + u) / radius, (y + v) / radius);
      if (cover) cells.push(x, y, cover);
    }
  }
  return Int32Array.from(cells);
}

export class Raster {
  /** A sheet of `paper` colour over `frame`, with `density` pixels for each unit of the screen. */
  constructor(frame, density, [red, green, blue]) {
    const [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map((length) =>
      Math.round(length * density),
    );
    Object.assign(this, { left, top, width, height, density, image: new ImageData(width, height) });
    this.owners = new Int32Array(width * height).fill(-1);
    const [paper] = new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer);
    new Uint32Array(this.image.data.buffer).fill(paper);
  }

  /** A function that paints point `row` at a place on the screen, in a shape and a colour. */
  brush(radius, opacity = 1) {
    const { left, top, width, height, density, owners, image } = this;
    const [pixels, stamps] = [image.data, []];
    return (row, screenX, screenY, shape, rgb) => {
      const cells = (stamps[shape] ??= stamp(SHAPES[shape], radius * density));
      const cx = Math.floor(screenX * density) - left;
      const cy = Math.floor(screenY * density) - top;
      for (let c = 0; c < cells.length; c += 3) {
        const x = cx + cells[c];
        const y = cy + cells[c + 1];
        if (x < 0 || y < 0 || x >= width || y >= height) continue;
        const at = y * width + x;
        const share = (opacity * cells[c + 2]) / 16;
        if (cells[c + 2] >= 8) owners[at] = row;
        for (let part = 0; part < 3; part++)
          pixels[4 * at + part] += share * (rgb[part] - pixels[4 * at + part]);
      }
    };
  }

  /** About which share of a box on the screen shows points. */
  coverOf(screenX, screenY, boxWidth, boxHeight) {
    const { left, top, width, density, owners } = this;
    let [covered, probes] = [0, 0];
    for (let y = screenY; y < screenY + boxHeight; y += 2) {
      for (let x = screenX; x < screenX + boxWidth; x += 2, probes++)
        covered += owners[(Math.floor(y * density) - top) * width + Math.floor(x * density) - left] >= 0;
    }
    return covered / (probes || 1);
  }

  /** The point that shows at a place on the screen, or else the nearest that shows within `reach`, or -1. */
  pointAt(screenX, screenY, reach) {
    const { left, top, width, height, density, owners } = this;
    const [cx, cy] = [Math.floor(screenX * density) - left, Math.floor(screenY * density) - top];
    const far = Math.ceil(reach * density);
    let [found, least] = [-1, far ** 2];
    for (let y = Math.max(0, cy - far); y <= Math.min(height - 1, cy + far); y++) {
      for (let x = Math.max(0, cx - far); x <= Math.min(width - 1, cx + far); x++) {
        const squared = (x - cx) ** 2 + (y - cy) ** 2;
        if (owners[y * width + x] >= 0 && squared < least) [found, least] = [owners[y * width + x], squared];
      }
    }
    return found;
  }
}
