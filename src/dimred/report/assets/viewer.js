// Two runs side by side, with one colouring and one selection.

const POINT_SCORE = "Local trustworthiness";

class Viewer {
  constructor(root) {
    this.root = root;
    this.part = (name) => root.querySelector(`.${name}`);
    this.panels = [...root.querySelectorAll(".panel")].map((panel) => new Panel(panel, this));
    this.drawn = new Promise((resume) => addEventListener("load", resume)); // Plotly comes last in the page
    this.part("colour").onchange = () => this.draw();
    this.part("clear").onclick = () => this.select(null);
    this.part("copy-ids").onclick = ({ target }) => copy(target, this.selectedIds().join("\n"));
    this.part("find").onchange = ({ target }) => this.find(target.value.trim());
  }

  /** Show these runs of a data set. While the data set stays, so do the colouring and the selection. */
  show(dataset, runs = dataset.start.map((i) => dataset.runs[i])) {
    this.root.hidden = !dataset.runs.length;
    if (this.root.hidden) return;
    if (dataset !== this.dataset) {
      Object.assign(this, { dataset, samples: block(dataset.id), selection: null });
      const { columns, label } = this.samples;
      const titles = [...columns.map((column) => column.name), POINT_SCORE, "Nothing"];
      this.part("colour").replaceChildren(...titles.map((title) => new Option(title)));
      this.part("colour").selectedIndex = label ?? columns.length + 1;
      this.part("find").value = "";
    }
    this.panels.forEach((panel, i) => panel.show(runs[i]));
    this.draw();
  }

  /** A colouring for each panel. Both maps' scores are on one scale, so that they can be compared. */
  colourings() {
    const { columns } = this.samples;
    const chosen = this.part("colour").selectedIndex;
    if (chosen !== columns.length)
      return this.panels.map(() => (chosen < columns.length ? byColumn(columns[chosen]) : plain));
    const scores = this.panels.map(({ run }) => pointScores(run));
    const lowest = Math.min(0.9, ...scores.map((values) => extent(values)[0]));
    return scores.map((values) => byValue(POINT_SCORE, values, [Math.floor(lowest * 20) / 20, 1]));
  }

  /** Drawing is queued, because Plotly finishes a selection after it has announced it. */
  draw() {
    this.root.setAttribute("aria-busy", "true");
    const turn = (this.drawn = this.drawn.then(async () => {
      await new Promise((resume) => setTimeout(resume));
      if (turn !== this.drawn) return;
      const colourings = this.colourings();
      this.fillLegend(colourings[0]);
      this.fillStatus();
      await Promise.all(this.panels.map((panel, i) => panel.draw(colourings[i]))).catch(reportError);
      if (turn === this.drawn) this.root.setAttribute("aria-busy", "false");
    }));
  }

  select(rows) {
    this.selection = rows && new Uint8Array(this.samples.ids.length);
    rows?.forEach((i) => (this.selection[i] = 1));
    this.draw();
  }

  rowsWhere(test) {
    return [...this.samples.ids.keys()].filter(test);
  }

  find(text) {
    const { ids } = this.samples;
    const exact = this.rowsWhere((i) => ids[i] === text);
    const containing = () => this.rowsWhere((i) => ids[i].toLowerCase().includes(text.toLowerCase()));
    this.select(text ? (exact.length ? exact : containing()) : null);
  }

  selectedIds() {
    return this.samples.ids.filter((_, i) => this.selection[i]).sort(natural);
  }

  fillStatus() {
    const all = pointsShown(this.samples.ids.length, this.dataset.n);
    const selected = this.selection
      ? `; ${count(this.selection.reduce((sum, one) => sum + one, 0))} selected`
      : "";
    this.part("status").textContent = `${all}${selected}.`;
    this.part("clear").hidden = this.part("copy-ids").hidden = !this.selection;
  }

  fillLegend(colouring) {
    const entries = legend(colouring, (code) =>
      this.select(this.rowsWhere((i) => colouring.codes[i] === code)),
    );
    if (colouring.title === POINT_SCORE)
      entries.push(element("span", { className: "note" }, this.scoreNote()));
    this.part("legend").replaceChildren(...entries);
  }

  scoreNote() {
    const scores = pointScores(this.panels[0].run);
    const scored = scores.filter(Number.isFinite).length;
    const sample = scored < scores.length ? ` ${count(scored)} points were scored; the others are grey.` : "";
    return `Dark points have neighbours in the map that are far from them in the data.${sample}`;
  }

  /** What the tooltip says about a point of this run. */
  facts(run) {
    const chosen = this.part("colour").selectedIndex;
    const columns = this.samples.columns.filter((_, i) => i < MOST_IN_TOOLTIP || i === chosen);
    return [
      ...columns.map(byColumn),
      byValue(POINT_SCORE, pointScores(run), [0, 1], (score) => score.toFixed(2)),
    ];
  }
}
