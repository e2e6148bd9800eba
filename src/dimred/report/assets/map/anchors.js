// Where on a map the name of each class belongs.

import { once } from "../common/arrays.js";
import { boundsOf } from "./camera.js";

const MOST_CLASSES = 60;
const POINTS_PER_CELL = 12;
const MOST_CELLS = 2500;
/** How far a class must be from evenly mixed (0) towards alone (1), to have a place of its own. */
const LEAST_SEPARATION = 0.25;

/** Each point's cell in a grid over the map, and the number of cells. */
function cellsOf(axes) {
  const n = axes[0].length;
  const side = Math.ceil(Math.min(n / POINTS_PER_CELL, MOST_CELLS) ** (1 / axes.length));
  const cells = new Uint16Array(n);
  for (const values of axes) {
    const [low, high] = boundsOf(values);
    const perUnit = (side - 1e-6) / (high - low || 1);
    for (let i = 0; i < n; i++) cells[i] = cells[i] * side + Math.floor((values[i] - low) * perUnit);
  }
  return [cells, side ** axes.length];
}

/** The one of these rows that is nearest to their median, so that it never lies between two islands. */
function central(axes, rows) {
  const middle = axes.map((values) => Float64Array.from(rows, (row) => values[row]).sort()[rows.length >> 1]);
  const squares = rows.map((row) => axes.reduce((sum, values, i) => sum + (values[row] - middle[i]) ** 2, 0));
  return rows[squares.reduce((best, square, i) => (square < squares[best] ? i : best), 0)];
}

function findAnchors(axes, { classes, colors, codes }) {
  const [cells, size] = cellsOf(axes);
  const [members, inCell] = [classes.map(() => []), new Uint32Array(size)];
  codes.forEach((code, row) => {
    members[code].push(row);
    inCell[cells[row]]++;
  });
  const named = members.slice(0, -1).map((rows, code) => ({ rows, code })); // not the missing
  return named
    .sort((a, b) => b.rows.length - a.rows.length)
    .flatMap(({ rows, code }) => {
      const own = new Uint32Array(size);
      for (const row of rows) own[cells[row]]++;
      const purity = (row) => (own[cells[row]] - 1) / (inCell[cells[row]] - 1 || 1);
      const usual = rows.reduce((sum, row) => sum + purity(row), 0) / rows.length;
      const chance = rows.length / codes.length;
      if (!((usual - chance) / (1 - chance) >= LEAST_SEPARATION)) return [];
      const core = rows.filter((row) => purity(row) >= 0.9 * usual);
      return [{ text: classes[code], color: colors[code], row: central(axes, core) }];
    });
}

const known = once(() => once(() => new WeakMap()));

/** The `text`, `color` and central `row` of each class that has a place of its own, the largest first. */
export function anchorsOf({ axes, coloring }) {
  if (!coloring.classes || coloring.classes.length > MOST_CLASSES + 1 || axes.length > 2) return [];
  const anchors = known(axes[0])(axes.at(-1));
  if (!anchors.has(coloring.codes)) anchors.set(coloring.codes, findAnchors(axes, coloring));
  return anchors.get(coloring.codes);
}
