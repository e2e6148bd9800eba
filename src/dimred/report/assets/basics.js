// What both pages need to read the arrays of report/points.py and to write text.

function once(compute) {
  const known = new WeakMap();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

function decode(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Type(bytes.buffer);
}

function unpack({ low, step, codes }) {
  return new Float64Array(decode(codes, Uint16Array)).map((code) => low + step * code);
}

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

const short = (value) => (Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(4))));
const collator = new Intl.Collator("en", { numeric: true });
const natural = (a, b) => (Number.isNaN(a - b) ? collator.compare(a, b) : a - b);
const count = (n) => n.toLocaleString("en");

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
