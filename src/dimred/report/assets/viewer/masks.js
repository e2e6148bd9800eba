// A selection as text for the address. It names its samples, so that other data never takes it for its own.

import { maskWhere, rowsOf } from "../common/arrays.js";
import { fromBase64, toBase64 } from "../common/blocks.js";

/** The shorter of two forms: the steps from row to row, or one bit for each row. */
export function maskText(mask, samples) {
  const rows = rowsOf(mask);
  if (!rows.length) return null;
  const steps = rows.map((row, i) => (row - (rows[i - 1] ?? 0)).toString(36)).join(".");
  const bytes = new Uint8Array(Math.ceil(mask.length / 8));
  for (const row of rows) bytes[row >> 3] |= 1 << (row & 7);
  const bits = toBase64(bytes);
  return steps.length < bits.length ? `${samples.key}-rows-${steps}` : `${samples.key}-bits-${bits}`;
}

/** Null unless `text` is a selection among these samples. */
export function readMask(text, samples) {
  const [, key, steps, bits] =
    text?.match(/^(\w+)-(?:rows-([\w.]+)|bits-((?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}[a-z\d+/=]=)?))$/i) ?? [];
  if (key !== samples.key) return null;
  const bytes = fromBase64(bits ?? "");
  const mask = maskWhere(samples.ids.length, (row) => (bytes[row >> 3] >> (row & 7)) & 1);
  let row = 0;
  for (const step of steps?.split(".") ?? []) mask[(row += parseInt(step, 36))] = 1;
  return mask.includes(1) ? mask : null;
}
