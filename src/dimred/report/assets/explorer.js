// The explorer's map. It stays in the page and only its points change, which is much quicker than a new plot.

const plotlyLoaded = new Promise((onload) =>
  document.head.append(element("script", { src: "plotly.min.js", onload })),
);
let current = null;

/** `json` is what `explorer.py` packs, or empty if the setting has no embedding. */
async function showMap(json) {
  await plotlyLoaded;
  const [plot, key, status] = ["plot", "legend", "status"].map((name) =>
    document.querySelector(`#map .${name}`),
  );
  plot.parentNode.style.visibility = json ? "" : "hidden";
  if (!json) return;
  current = JSON.parse(json);
  const { samples, titles, n } = current;
  const [axes, colouring, first] = [current.axes.map(unpack), byLabel(samples), !plot.data];
  // A 3-D map keeps its camera from one setting to the next. A flat one is shown whole.
  const view = { ...layout(titles, axes, axes.length === 3 ? "" : performance.now()), dragmode: "zoom" };
  const config = { ...PLOT_CONFIG, modeBarButtons: [["resetViews", "toImage"]] };
  let chosen = null;
  const draw = () => {
    const selection = chosen === null ? null : colouring.codes.map((code) => code === chosen);
    return Plotly.react(plot, traces(axes, colouring, selection), view, config);
  };
  const toggle = (code) => {
    chosen = code === chosen ? null : code;
    draw();
  };
  key.replaceChildren(element("span", {}, colouring.title ?? ""), ...legend(colouring, toggle));
  status.textContent = `${pointsShown(samples.ids.length, n)}.`;
  await draw();
  if (!first) return;
  describeOnHover(plot, () => [
    current.samples.ids,
    current.samples.columns.slice(0, MOST_IN_TOOLTIP).map(byColumn),
  ]);
  new ResizeObserver(() => plot.offsetParent && Plotly.Plots.resize(plot)).observe(plot);
}
