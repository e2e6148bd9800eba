// Reads what report/packing.py writes.

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float64: Float64Array,
};

export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** The value that `pack` was given, with typed arrays in place of NumPy's. */
export async function unpack(text) {
  const stream = new Response(fromBase64(text)).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const planes = bytes.subarray(end + 1);
  const header = new TextDecoder().decode(bytes.subarray(0, end));
  return JSON.parse(header, (_, value) =>
    Array.isArray(value?.$array) ? array(planes, ...value.$array) : value,
  );
}

/** An array is stored as all its first bytes, then all its second bytes, and so on. */
function array(planes, type, start, length) {
  const values = new TYPES[type](length);
  const [bytes, width] = [new Uint8Array(values.buffer), values.BYTES_PER_ELEMENT];
  for (let plane = 0; plane < width; plane++) {
    const from = start + plane * length;
    for (let i = 0; i < length; i++) bytes[i * width + plane] = planes[from + i];
  }
  return values;
}

/** The numbers that `quantize` turned into codes. The highest code stands for a missing value. */
export function dequantize({ low, step, codes }) {
  const missing = 256 ** codes.BYTES_PER_ELEMENT - 1;
  return new Float64Array(codes).map((code) => (code === missing ? NaN : low + step * code));
}
