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

/** The mean variance of all features weighs as much as this many samples. */
const PRIOR_SAMPLES = 20;

/**
 * Per feature, the variance within the sets, which weigh the same. Among few samples some features have
 * almost none by chance, so it is shrunk towards the mean of all, on the scale on which they were embedded.
 */
function moderatedVariances(here, there, samples, standardized) {
  const within = here.map((each, i) => (each.variance + there[i].variance) / 2);
  const overall = within.map((variance, i) => variance + (here[i].mean - there[i].mean) ** 2 / 4);
  const unit = (i) => (standardized ? overall[i] : 1);
  const varying = [...within.keys()].filter((i) => overall[i] > 0);
  const prior = varying.reduce((sum, i) => sum + within[i] / unit(i), 0) / varying.length;
  const weight = PRIOR_SAMPLES / (PRIOR_SAMPLES + samples - 2);
  return within.map((variance, i) => (1 - weight) * variance + weight * prior * unit(i));
}

/** All features that differ, from the largest difference in standard deviations down. */
export async function rankFeatures(features, rows, others) {
  const [here, there] = await Promise.all([features.moments(rows), features.moments(others)]);
  const variances = moderatedVariances(here, there, rows.length + others.length, features.standardized);
  function effect(i) {
    const difference = here[i].mean - there[i].mean;
    return Math.abs(difference) <= 1e-9 * Math.abs(here[i].mean) ? 0 : difference / Math.sqrt(variances[i]);
  }
  return features.names
    .map((name, i) => ({ name, here: here[i].mean, there: there[i].mean, effect: effect(i) }))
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
