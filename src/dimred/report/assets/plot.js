// A map in one, two or three dimensions, as Plotly takes it.

/** A height for each point of a one-dimensional map, so that points do not hide each other. */
const spread = (n) => Float64Array.from({ length: n }, (_, i) => (i * 0.6180339887) % 1);

/** The points outside the selection in grey, then those in it. `rows` leads back to the samples. */
function traces(axes, colouring, selection) {
  const n = axes[0].length;
  const [x, y = spread(n), z] = axes;
  const size = Math.max(2, Math.min(11, 190 / Math.sqrt(n))) * (z ? 0.45 : 1);
  const everyone = Array.from(x.keys());
  const parts = selection
    ? [0, 1].map((chosen) => everyone.filter((i) => selection[i] === chosen))
    : [[], everyone];
  return parts.map((rows, chosen) => {
    const take = (values) => new Float64Array(rows).map((i) => values[i]);
    const emphasis = chosen && rows.length < Math.min(n, 20) ? Math.max(size, z ? 5 : 11) : size;
    return {
      type: z ? "scatter3d" : "scattergl",
      mode: "markers",
      x: take(x),
      y: take(y),
      ...(z ? { z: take(z) } : { selectedpoints: null }),
      marker: { color: chosen ? rows.map(colouring.color) : FAINT, size: emphasis, opacity: z ? 1 : 0.85 },
      hoverinfo: "none",
      rows,
    };
  });
}

/** The zoom and the camera stay for as long as `view` does. */
function layout(titles, axes, view) {
  const axis = (i) => ({ title: { text: titles[i], standoff: 6 }, zeroline: false, gridcolor: "#eef0f3" });
  const common = {
    uirevision: `${view} ${axes.length}`,
    showlegend: false,
    hovermode: "closest",
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#5a6472" },
  };
  if (axes.length < 3) {
    const yaxis =
      axes.length === 2 ? { ...axis(1), scaleanchor: "x" } : { visible: false, range: [-0.6, 1.6] };
    // The lasso's outline goes once the selection is drawn.
    const lasso = { dragmode: "lasso", selections: [], selectionrevision: false };
    return { ...common, ...lasso, xaxis: axis(0), yaxis, margin: { l: 52, r: 12, t: 28, b: 44 } };
  }
  const extents = axes.map(extent);
  const half = 0.53 * Math.max(...extents.map(([low, high]) => high - low)) || 1;
  const [xaxis, yaxis, zaxis] = extents.map(([low, high], i) => {
    const range = [(low + high) / 2 - half, (low + high) / 2 + half];
    return { ...axis(i), range, gridcolor: "#dfe3e8", showspikes: false, nticks: 6 };
  });
  const camera = { eye: { x: 1.45, y: 1.45, z: 0.85 }, center: { x: 0, y: 0, z: -0.15 } };
  return {
    ...common,
    scene: { xaxis, yaxis, zaxis, aspectmode: "cube", dragmode: "turntable", camera },
    margin: { l: 0, r: 0, t: 0, b: 0 },
  };
}

const PLOT_CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["lasso2d", "zoom2d", "pan2d", "resetViews", "toImage"]],
  toImageButtonOptions: { filename: "embedding", scale: 3 },
};

const sampleAt = (plot, point) => plot.data[point.curveNumber].rows[point.pointNumber];
