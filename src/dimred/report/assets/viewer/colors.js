// Everything that can colour the maps, by its name in the address.

import { byColumn, byValues, plain, tally, usualRange } from "../map/coloring.js";
import { SHAPES } from "../map/shapes.js";
import { FROM_ZERO } from "../map/theme.js";
import { dequantize } from "../common/blocks.js";
import { natural, short, toStep } from "../common/text.js";

const MOST_LISTED_FEATURES = 30; // more are found by search
export const DOUBTFUL = 0.9;

export const POINT_SCORES = {
  local_trustworthiness: {
    title: "Local trustworthiness",
    meaning:
      "1 is best. A dark point has false neighbours: it lies beside points that are far from it in the data.",
  },
  local_continuity: {
    title: "Local continuity",
    meaning: "1 is best. A dark point is torn from its true neighbours: they lie far from it in the map.",
  },
};

export const featureColor = (name) => `feature:${name}`;

/** The choices in groups, each choice as its name and its text. `wanted` is among them if it exists. */
export function colorChoices(samples, maps, wanted) {
  const { columns, groups, features } = samples;
  const scores = Object.keys(POINT_SCORES).filter((name) => maps.some((map) => map.scores[name]));
  const few = features.names.length <= MOST_LISTED_FEATURES;
  const listed = features.names.filter((name) => few || featureColor(name) === wanted).sort(natural);
  return {
    Metadata: columns.map(({ name }) => [`column:${name}`, name]),
    Reliability: [
      ...(groups ? [["groups", groups.name]] : []),
      ...scores.map((name) => [name, POINT_SCORES[name].title]),
    ],
    Features: listed.map((name) => [featureColor(name), name]),
    Other: [["none", "One colour"]],
  };
}

export const usualColor = ({ label, groups }) =>
  label !== null ? `column:${label}` : groups ? "groups" : "none";

/** A colouring for each map. The maps' scores share one scale, so that they can be compared. */
export async function coloringsOf(color, samples, maps) {
  if (!Object.hasOwn(POINT_SCORES, color)) {
    const coloring = await sharedColoring(color, samples);
    return maps.map(() => coloring);
  }
  const { title, meaning } = POINT_SCORES[color];
  const scores = maps.map((map) => map.scores[color] ?? new Float64Array(samples.ids.length).fill(NaN));
  const lowest = Math.min(DOUBTFUL, ...scores.map((values) => usualRange(values)[0] || DOUBTFUL));
  const options = { range: [Math.floor(20 * lowest) / 20, 1], exact: (score) => score.toFixed(2) };
  return scores.map((values) => ({ ...byValues(title, values, options), meaning, missing: "not scored" }));
}

export async function sharedColoring(color, { ids, columns, groups, features }) {
  const column = columns.find(({ name }) => `column:${name}` === color);
  if (column) return byColumn(column);
  if (color === "groups" && groups) return { ...byColumn(groups), meaning: groups.meaning };
  const index = features.names.findIndex((name) => featureColor(name) === color);
  if (index < 0) return plain(ids.length);
  const packed = await features.column(index);
  const exact = (value) => toStep(value, packed.step);
  const rough = (value) => short(Number(exact(value)));
  const options = { exact, rough, ramp: features.counts ? FROM_ZERO : undefined };
  return { ...byValues(features.names[index], dequantize(packed), options), meaning: features.units };
}

/** The columns with few enough classes for each to have its own shape. */
export const shapeColumns = ({ columns }) =>
  columns.filter(
    (column) => column.classes && tally(byColumn(column)).findLastIndex(Boolean) < SHAPES.length,
  );

export const unpackScores = (packed) =>
  Object.fromEntries(Object.entries(packed).map(([name, codes]) => [name, dequantize(codes)]));
