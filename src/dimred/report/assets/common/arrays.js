// Small operations on arrays. A mask is a Uint8Array with a 1 for each sample in a set.

/** The least and the greatest value, ignoring NaN. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  return [low, high];
}

export const sortedKnown = (values) => Float64Array.from(values).filter(Number.isFinite).sort();

export const distinct = (values) => [...new Set(values)].filter((value) => value !== undefined);

export function maskWhere(n, test) {
  const mask = new Uint8Array(n);
  for (let i = 0; i < n; i++) mask[i] = test(i) ? 1 : 0;
  return mask;
}

export function rowsOf(mask) {
  const rows = [];
  for (let i = 0; i < mask.length; i++) if (mask[i]) rows.push(i);
  return rows;
}

export const sizeOf = (mask) => mask.reduce((sum, one) => sum + one, 0);

/** `compute`, called only once for each object. */
export function once(compute) {
  const known = new WeakMap();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}
