// What colours the points, and the legend and tooltip that explain it.
// Users' text never enters Plotly, which would read it as markup; it is set as text nodes here.

const FAINT = "#d5d9de";
const MOST_IN_LEGEND = 200;
const MOST_IN_TOOLTIP = 8;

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
  return {
    title: name,
    classes,
    colors,
    codes,
    text: (i) => classes[codes[i]],
    color: (i) => colors[codes[i]],
  };
});

const plain = { color: () => plainColor };

const byLabel = ({ columns, label }) => (label === null ? plain : byColumn(columns[label]));

/** `choose` is called with the code of a class that is clicked. */
function legend({ classes = [], colors, range }, choose) {
  if (range) {
    const bar = element("span", {
      className: "ramp",
      style: `background: linear-gradient(to right, ${ramp})`,
    });
    return [short(range[0]), bar, short(range[1])];
  }
  const entries = classes.slice(0, MOST_IN_LEGEND).map((name, code) => {
    const dot = element("i", { style: `background: ${colors[code]}` });
    return element("button", { title: name, onclick: () => choose(code) }, dot, name);
  });
  return classes.length > entries.length
    ? [...entries, `and ${count(classes.length - entries.length)} more`]
    : entries;
}

const pointsShown = (shown, n) =>
  shown < n ? `A random sample of ${count(shown)} of the ${count(n)} points` : `All ${count(n)} points`;

/** Show a tooltip for the point under the pointer. `facts` gives the samples' ids and the colourings to quote. */
function describeOnHover(plot, facts) {
  const tooltip = document.body.appendChild(element("div", { className: "tooltip", hidden: true }));
  const hide = () => (tooltip.hidden = true);
  plot.on("plotly_hover", ({ points }) => {
    const [sample, [ids, colourings]] = [sampleAt(plot, points[0]), facts()];
    const lines = colourings.map(({ title, text }) =>
      element("div", {}, element("span", {}, title), ` ${text(sample)}`),
    );
    tooltip.replaceChildren(element("b", {}, ids[sample]), ...lines);
    tooltip.hidden = false;
  });
  plot.on("plotly_unhover", hide);
  plot.addEventListener("pointerleave", hide);
  plot.addEventListener("pointermove", ({ clientX, clientY }) => {
    const side = (at, size) => (at < size / 2 ? "14px" : "calc(-100% - 14px)");
    const translate = `${side(clientX, innerWidth)} ${side(clientY, innerHeight)}`;
    Object.assign(tooltip.style, { left: `${clientX}px`, top: `${clientY}px`, translate });
  });
}
