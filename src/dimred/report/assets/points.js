// The samples and embeddings that the page carries (see report/points.py), decoded on first use.

const FAINT = "#d5d9de";
const UNSCORED = 255;
const THUMBNAIL_POINTS = 5000;

function once(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const block = once((id) => JSON.parse(document.getElementById(id).textContent));
const { datasets, ramp, plainColor } = block("catalogue");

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

/** The coordinates of a run, one array an axis. */
const coordinates = once((run) => block(run.id).axes.map(unpack));

/** A height for each point of a one-dimensional map, so that points do not hide each other. */
const spread = (n) => Float64Array.from({ length: n }, (_, i) => (i * 0.6180339887) % 1);

const pointScores = once((run) =>
  Float64Array.from(decode(block(run.id).scores, Uint8Array), (code) => (code === UNSCORED ? NaN : code / (UNSCORED - 1))),
);

// A colouring has a title, each point's `color` and `text`, and either `classes` or a `range`.

function byValue(title, values, range = extent(values), format = short) {
  const [low, high] = range;
  const shade = (value) => ramp[Math.round(((value - low) / (high - low || 1)) * (ramp.length - 1))];
  const text = (i) => (Number.isNaN(values[i]) ? "–" : format(values[i]));
  return { title, range, text, color: (i) => shade(values[i]) ?? FAINT };
}

const byColumn = once((column) => {
  if (!column.classes) return byValue(column.name, decode(column.values, Float64Array));
  const { name, classes, colors } = column;
  const codes = decode(column.codes, Uint32Array);
  return { title: name, classes, colors, codes, text: (i) => classes[codes[i]], color: (i) => colors[codes[i]] };
});

const plain = { color: () => plainColor };

function byLabel(dataset) {
  const { columns, label } = block(dataset.id);
  return label === null ? plain : byColumn(columns[label]);
}

/** A small picture of a run's first two components. It needs no WebGL, of which a page gets only a few. */
function drawThumbnail(canvas, dataset, run) {
  const first = Math.max(0, coordinates(run)[0].length - THUMBNAIL_POINTS);
  const [x, y = spread(x.length)] = coordinates(run).map((axis) => axis.subarray(first));
  const [[left, right], [bottom, top]] = [extent(x), extent(y)];
  const radius = Math.min(9, 130 / Math.sqrt(x.length));
  const [width, height] = [canvas.width - 44, canvas.height - 44];
  const fit = [width / (right - left || 1), height / (top - bottom || 1)];
  const [across, up] = run.k === 1 ? [fit[0], fit[1] / 8] : Array(2).fill(Math.min(...fit));
  const { color } = byLabel(dataset);
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.globalAlpha = 0.85;
  for (let i = 0; i < x.length; i++) {
    pen.fillStyle = color(first + i);
    pen.beginPath();
    pen.arc((x[i] - (left + right) / 2) * across, ((bottom + top) / 2 - y[i]) * up, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}
