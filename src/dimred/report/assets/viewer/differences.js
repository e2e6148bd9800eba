// How two sets of samples differ, in features and in metadata. Each set is a list of rows.

import { sortedKnown } from "../common/arrays.js";
import { byColumn, tally } from "../map/coloring.js";

/** The mean and the variance of `values` over `rows`. */
export function moments(values, rows) {
  let [sum, squares] = [0, 0];
  for (let i = 0; i < rows.length; i++) sum += values[rows[i]];
  const mean = sum / rows.length;
  for (let i = 0; i < rows.length; i++) squares += (values[rows[i]] - mean) ** 2;
  return { mean, variance: squares / rows.length };
}

/** The difference of the means in standard deviations. Both sets weigh the same, whatever their sizes. */
function effect(here, there) {
  const difference = here.mean - there.mean;
  const isRounding = Math.abs(difference) <= 1e-9 * Math.abs(here.mean);
  return isRounding ? 0 : difference / Math.sqrt((here.variance + there.variance) / 2);
}

/** All features that differ, from the largest effect down. */
export async function rankFeatures(features, rows, others) {
  const [here, there] = await Promise.all([features.moments(rows), features.moments(others)]);
  return features.names
    .map((name, i) => ({ name, here: here[i].mean, there: there[i].mean, effect: effect(here[i], there[i]) }))
    .filter((each) => each.effect)
    .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect) || 0);
}

/**
 * For each column, the `shares` of its classes or the `medians` in both sets. The columns that differ most
 * come first, by the largest share that one set has more than the other in any classes or below any value.
 */
export function compareColumns(columns, rows, others) {
  const names = (coloring) => coloring.classes?.length > coloring.codes.length / 2 + 2; // such as barcodes
  return columns
    .map(byColumn)
    .filter((coloring) => !names(coloring))
    .map((coloring) => (coloring.classes ? compareClasses : compareValues)(coloring, rows, others))
    .sort((a, b) => b.distance - a.distance);
}

const sharesOf = (coloring, rows) => Array.from(tally(coloring, rows), (size) => size / (rows.length || 1));

function compareClasses(coloring, rows, others) {
  const [here, there] = [sharesOf(coloring, rows), sharesOf(coloring, others)];
  const shares = coloring.classes.map((name, i) => ({ name, here: here[i], there: there[i] }));
  const distance = shares.reduce((sum, each) => sum + Math.max(0, each.here - each.there), 0);
  return { coloring, distance, shares: shares.filter((each) => each.here).sort((a, b) => b.here - a.here) };
}

function compareValues(coloring, rows, others) {
  const [here, there] = [sharesOf(coloring, rows), sharesOf(coloring, others)];
  let lead = 0;
  const distance = Math.max(...here.map((share, i) => Math.abs((lead += share - there[i]))));
  const medians = [rows, others].map((set) => {
    const known = sortedKnown(set.map((row) => coloring.values[row]));
    return (known[(known.length - 1) >> 1] + known[known.length >> 1]) / 2;
  });
  return { coloring, distance, medians };
}
