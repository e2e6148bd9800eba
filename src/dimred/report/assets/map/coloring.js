// What colours the points.
//
// A colouring has a `title`, a list of `colors`, each point's index into it (`codes`) and `text(row)`.
// The last colour is that of a missing value. It has either `classes`, or `values` with their `range` and `ramp`.

import { once, sortedKnown } from "../common/arrays.js";
import { dateText, short } from "../common/text.js";
import { MISSING, SHADES, VIRIDIS } from "./theme.js";

const OUTLYING = 0.005; // the share at each end that a scale leaves out, as in the figures

export const plain = (n) => ({ title: "", colors: ["#0072b2"], codes: new Uint8Array(n) });

export function usualRange(values) {
  const known = sortedKnown(values);
  const outlying = Math.floor(OUTLYING * known.length);
  const [low, high] = [known[outlying], known.at(-1 - outlying)];
  return low < high ? [low, high] : [known[0] ?? 0, known.at(-1) ?? 0];
}

/** `exact` writes a sample's value, and `rough` the ends of the scale and averages. */
export function byValues(title, values, options) {
  const { range = usualRange(values), ramp = VIRIDIS, exact = String, rough = short } = options;
  const [low, high] = range;
  const codes = new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const share = Math.min(1, Math.max(0, (values[i] - low) / (high - low || 1)));
    codes[i] = Number.isNaN(share) ? SHADES : Math.round(share * (SHADES - 1));
  }
  const text = (row) => (Number.isNaN(values[row]) ? "missing" : exact(values[row]));
  return { title, values, range, ramp, rough, codes, text, colors: [...ramp, MISSING] };
}

/** For a column that report/samples.py has packed. */
export const byColumn = once(({ name, classes, colors, codes, values, dates }) => {
  if (!classes) {
    const day = (days) => dateText(Math.floor(days));
    return byValues(name, values, dates ? { exact: dateText, rough: day } : {});
  }
  const names = [...classes, "(missing)"];
  return {
    title: name,
    classes: names,
    codes,
    colors: [...colors, MISSING],
    text: (row) => names[codes[row]],
  };
});

/** How many of these rows, or of all, have each colour. */
export function tally({ colors, codes }, rows = codes.keys()) {
  const counts = new Uint32Array(colors.length);
  for (const row of rows) counts[codes[row]]++;
  return counts;
}
