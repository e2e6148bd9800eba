// The samples and embeddings that the page carries (see report/points.py), decoded on first use.

const UNSCORED = 255;
const THUMBNAIL_POINTS = 5000;

const parsed = once((script) => JSON.parse(script.textContent));
const block = (id) => parsed(document.getElementById(id));
const { datasets } = block("catalogue");

/** The coordinates of a run, one array an axis. */
const coordinates = once((run) => block(run.id).axes.map(unpack));

const pointScores = once((run) =>
  Float64Array.from(decode(block(run.id).scores, Uint8Array), (code) =>
    code === UNSCORED ? NaN : code / (UNSCORED - 1),
  ),
);

/** A small picture of a run's first two components. It needs no WebGL, of which a page gets only a few. */
function drawThumbnail(canvas, dataset, run) {
  const first = Math.max(0, coordinates(run)[0].length - THUMBNAIL_POINTS);
  const [x, y = spread(x.length)] = coordinates(run).map((axis) => axis.subarray(first));
  const [[left, right], [bottom, top]] = [extent(x), extent(y)];
  const radius = Math.min(9, 130 / Math.sqrt(x.length));
  const [width, height] = [canvas.width - 44, canvas.height - 44];
  const fit = [width / (right - left || 1), height / (top - bottom || 1)];
  const [across, up] = run.k === 1 ? [fit[0], fit[1] / 8] : Array(2).fill(Math.min(...fit));
  const { color } = byLabel(block(dataset.id));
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
