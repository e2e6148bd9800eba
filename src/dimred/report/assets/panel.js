// One of the two maps: the menus that choose its run, and its plot.

function menu(title, options, chosen, choose) {
  const select = element("select", { onchange: () => choose(options[select.selectedIndex]) });
  select.append(...options.map((option) => new Option(option, option, false, option === chosen)));
  select.setAttribute("aria-label", title);
  return element("label", {}, element("span", {}, title), select);
}

const distinct = (values) => [...new Set(values)].filter((value) => value !== undefined);

/** Of these runs, the one whose setting is most like that of `run`. */
function nearest(runs, run) {
  const likeness = (other) =>
    Object.keys(run.setting).filter((key) => other.setting[key] === run.setting[key]).length;
  return runs.reduce((best, other) => (likeness(other) > likeness(best) ? other : best));
}

function runMenus(runs, run, choose) {
  const pick = (wanted) => choose(nearest(wanted, run));
  const kin = runs.filter((other) => other.method === run.method);
  const methods = distinct(runs.map((other) => other.method));
  const menus = [
    menu("Method", methods, run.method, (method) => pick(runs.filter((other) => other.method === method))),
  ];
  for (const [key, value] of Object.entries(run.setting)) {
    const values = distinct(kin.map((other) => other.setting[key])).sort(natural);
    if (values.length > 1)
      menus.push(menu(key, values, value, (to) => pick(kin.filter((other) => other.setting[key] === to))));
  }
  return menus;
}

class Panel {
  /** `view` is what both panels share: the data set and the selection. */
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
    const menus = runMenus(
      view.dataset.runs,
      run,
      then((chosen) => this.show(chosen)),
    );
    if (run.k > 2) {
      const choose = then((chosen) => (this.dimensions = parseInt(chosen)));
      menus.push(menu("View", ["1-D", "2-D", "3-D"], `${this.dimensions}-D`, choose));
    }
    const focused =
      root.contains(document.activeElement) && document.activeElement.getAttribute("aria-label");
    root.querySelector(".controls").replaceChildren(...menus);
    menus.find((label) => label.firstChild.textContent === focused)?.lastChild.focus();
    const scores = Object.entries(run.scores).map(([title, value]) =>
      element("span", {}, `${title} `, element("b", {}, value)),
    );
    const badges = run.badges.map((text) => element("span", { className: "badge" }, text));
    root.querySelector(".scores").replaceChildren(...badges, ...scores);
  }

  async draw(colouring) {
    const { plot, run, view, dimensions } = this;
    const state = [run, dimensions, view.selection, colouring.range?.join() ?? colouring, colouring.title];
    if (state.every((part, i) => part === this.state?.[i])) return;
    this.state = state;
    const notes = [run.note];
    if (dimensions < run.k)
      notes.push(
        `Shown: the first ${dimensions} of ${run.k} components; the scores are those of all ${run.k}.`,
      );
    if (dimensions === 1) notes.push("The height of a point means nothing.");
    this.root.querySelector(".note").textContent = notes.join(" ").trim();
    const axes = coordinates(run).slice(0, dimensions);
    const first = !plot.data;
    await Plotly.react(
      plot,
      traces(axes, colouring, view.selection),
      layout(run.axes, axes, run.id),
      PLOT_CONFIG,
    );
    if (!first) return;
    plot.on(
      "plotly_selected",
      (event) => event?.lassoPoints && view.select(event.points.map((point) => sampleAt(plot, point))),
    );
    plot.on("plotly_doubleclick", () => view.select(null));
    describeOnHover(plot, () => [view.samples.ids, view.facts(this.run)]);
  }
}
