// One of the two maps: the menus that choose its run, and its plot.
// Users' text never enters Plotly, which would read it as markup; it is set as text nodes here.

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function menu(title, options, chosen, choose) {
  const select = element("select", { onchange: () => choose(options[select.selectedIndex]) });
  select.append(...options.map((option) => new Option(option, option, false, option === chosen)));
  select.setAttribute("aria-label", title);
  return element("label", {}, element("span", {}, title), select);
}

const distinct = (values) => [...new Set(values)].filter((value) => value !== undefined);

/** Of these runs, the one whose setting is most like that of `run`. */
function nearest(runs, run) {
  const likeness = (other) => Object.keys(run.setting).filter((key) => other.setting[key] === run.setting[key]).length;
  return runs.reduce((best, other) => (likeness(other) > likeness(best) ? other : best));
}

function runMenus(runs, run, choose) {
  const pick = (wanted) => choose(nearest(wanted, run));
  const kin = runs.filter((other) => other.method === run.method);
  const methods = distinct(runs.map((other) => other.method));
  const menus = [menu("Method", methods, run.method, (method) => pick(runs.filter((other) => other.method === method)))];
  for (const [key, value] of Object.entries(run.setting)) {
    const values = distinct(kin.map((other) => other.setting[key])).sort(natural);
    if (values.length > 1) menus.push(menu(key, values, value, (to) => pick(kin.filter((other) => other.setting[key] === to))));
  }
  return menus;
}

/** The points outside the selection in grey, then those in it. `rows` leads back to the samples. */
function traces(axes, colouring, selection) {
  const n = axes[0].length;
  const [x, y = spread(n), z] = axes;
  const size = Math.max(2, Math.min(11, 190 / Math.sqrt(n))) * (z ? 0.45 : 1);
  const everyone = Array.from(x.keys());
  const parts = selection ? [0, 1].map((chosen) => everyone.filter((i) => selection[i] === chosen)) : [[], everyone];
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

function layout(run, axes) {
  const axis = (i) => ({ title: { text: run.axes[i], standoff: 6 }, zeroline: false, gridcolor: "#eef0f3" });
  const common = {
    uirevision: `${run.id} ${axes.length}`,
    showlegend: false,
    hovermode: "closest",
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#5a6472" },
  };
  if (axes.length < 3) {
    const yaxis = axes.length === 2 ? { ...axis(1), scaleanchor: "x" } : { visible: false, range: [-0.6, 1.6] };
    // The lasso's outline goes once the selection is drawn; the zoom stays for as long as the run does.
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
  return { ...common, scene: { xaxis, yaxis, zaxis, aspectmode: "cube", camera }, margin: { l: 0, r: 0, t: 0, b: 0 } };
}

const PLOT_CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["lasso2d", "zoom2d", "pan2d", "resetViews", "toImage"]],
  toImageButtonOptions: { filename: "embedding", scale: 3 },
};

class Panel {
  /** `view` is what both panels share: the data set, the selection and the tooltip. */
  constructor(root, view) {
    Object.assign(this, { root, view, plot: root.querySelector(".plot") });
  }

  show(run) {
    this.run = run;
    this.dimensions = run.k > 3 ? 2 : run.k;
    this.fillControls();
  }

  fillControls() {
    const { root, run, view } = this;
    const then = (change) => (value) => {
      change(value);
      view.draw();
    };
    const menus = runMenus(view.dataset.runs, run, then((chosen) => this.show(chosen)));
    if (run.k > 2) {
      const choose = then((chosen) => (this.dimensions = parseInt(chosen)));
      menus.push(menu("View", ["1-D", "2-D", "3-D"], `${this.dimensions}-D`, choose));
    }
    const focused = root.contains(document.activeElement) && document.activeElement.getAttribute("aria-label");
    root.querySelector(".controls").replaceChildren(...menus);
    menus.find((label) => label.firstChild.textContent === focused)?.lastChild.focus();
    const scores = Object.entries(run.scores).map(([title, value]) => element("span", {}, `${title} `, element("b", {}, value)));
    const badges = run.badges.map((text) => element("span", { className: "badge" }, text));
    root.querySelector(".scores").replaceChildren(...badges, ...scores);
  }

  async draw(colouring) {
    const { plot, run, view, dimensions } = this;
    const state = [run, dimensions, view.selection, colouring.range?.join() ?? colouring, colouring.title];
    if (state.every((part, i) => part === this.state?.[i])) return;
    this.state = state;
    const notes = [run.note];
    if (dimensions < run.k) notes.push(`Shown: the first ${dimensions} of ${run.k} components; the scores are those of all ${run.k}.`);
    if (dimensions === 1) notes.push("The height of a point means nothing.");
    this.root.querySelector(".note").textContent = notes.join(" ").trim();
    const axes = coordinates(run).slice(0, dimensions);
    const first = !plot.data;
    await Plotly.react(plot, traces(axes, colouring, view.selection), layout(run, axes), PLOT_CONFIG);
    if (!first) return;
    const sample = (point) => plot.data[point.curveNumber].rows[point.pointNumber];
    plot.on("plotly_selected", (event) => event?.lassoPoints && view.select(event.points.map(sample)));
    plot.on("plotly_doubleclick", () => view.select(null));
    plot.on("plotly_hover", ({ points }) => view.describe(sample(points[0]), this.run));
    plot.on("plotly_unhover", () => view.describe(null));
  }
}
