// One or two maps of the same samples, with one colouring, one selection and one search.
//
// `samples` is what report/samples.py packs, with two things that each page adds in its own way:
// `neighbors(row)`, and `features` with `names`, `total`, `note`, `column(index)` and `moments(rows)`.
// A map has a `title`, `axes` with their `titles` and perhaps `ticks`, per-point `scores`, and may be of `shuffled` data.

import { maskWhere, sizeOf } from "../common/arrays.js";
import { all, element, refill } from "../common/dom.js";
import { state } from "../common/state.js";
import { matching, suggest } from "../common/suggest.js";
import { count, counted } from "../common/text.js";
import { cameraText, readCamera } from "../map/camera.js";
import { byColumn } from "../map/coloring.js";
import { DimredMap } from "../map/element.js";
import { keyElements } from "../map/key.js";
import { cardElements, tooltipElements } from "./card.js";
import {
  colorChoices,
  coloringsOf,
  featureColor,
  shapeColumns,
  sharedColoring,
  usualColor,
} from "./colors.js";
import { findSuggestions } from "./find.js";
import { groupElements } from "./groups.js";
import { maskText, readMask } from "./masks.js";
import { selectionElements } from "./selection.js";

const MOST_SUGGESTED = 30;
const COMBINE = {
  replace: (old, fresh) => fresh,
  add: (old, fresh) => old || fresh,
  remove: (old, fresh) => old && !fresh,
};

/** What the address must forget when the data set changes. A drawn selection knows its own samples. */
export const FOR_OTHER_DATA = { sample: null, front: null, of: null };

const coverage = ({ ids, total }) =>
  ids.length < total
    ? `A random sample of ${count(ids.length)} of the ${count(total)} points.`
    : `All ${count(total)} points.`;

export class Viewer {
  turn = 0;

  /** `root` holds the markup of the macro `viewer`. */
  constructor(root) {
    this.root = root;
    this.part = (name) => root.querySelector(`.${name}`);
    this.elements = all("dimred-map", root);
    this.elements.forEach((map, i) => this.connect(map, `view${i + 1}`));
    this.part("color").onchange = ({ target }) => state.set({ color: target.value });
    this.part("shape").onchange = ({ target }) => state.set({ shape: target.value });
    this.part("labels").onchange = ({ target }) => state.set({ labels: target.checked ? null : "off" });
    const actions = { open: (sample) => state.set({ sample }), select: (mask) => this.select(mask) };
    suggest(this.part("find"), (text) => (this.samples ? findSuggestions(this.samples, text, actions) : []));
    suggest(this.part("feature"), (text) => (this.samples ? this.featureSuggestions(text) : []));
  }

  /** @param {DimredMap} map */
  connect(map, key) {
    let pending;
    map.describe = (row) => tooltipElements(this.samples, map.scene.coloring, row);
    map.onpick = (row) => state.set({ sample: this.samples.ids[row] });
    map.onhover = (row) => this.elements.forEach((each) => each.point(row));
    map.onenclose = (mask, how) => this.select(mask, how);
    map.onlook = (camera) => {
      // Browsers limit how often the address may change.
      clearTimeout(pending);
      pending = setTimeout(() => map.camera === camera && state.remember({ [key]: cameraText(camera) }), 150);
    };
  }

  select(mask, how = "replace") {
    const combined = maskWhere(mask.length, (row) => COMBINE[how](this.chosen?.[row], mask[row]));
    state.set({ selected: maskText(combined, this.samples), front: null, of: null });
  }

  featureSuggestions(text) {
    const { names, note, dropped = {} } = this.samples.features;
    const held = matching(names, text)
      .slice(0, MOST_SUGGESTED)
      .map((i) => ({ text: names[i], choose: () => state.set({ color: featureColor(names[i]) }) }));
    const absent = Object.entries(dropped).flatMap(([remedy, own]) =>
      own
        .filter((name) => name.toLowerCase() === text.toLowerCase())
        .map((name) => ({ text: `Preparation dropped ${name}.`, detail: `To keep it, ${remedy}.` })),
    );
    const found = [...absent, ...held];
    return found.length ? found : [{ text: "No feature matches.", detail: note }];
  }

  /** Say that other maps are coming, and abandon those that are still being shown. */
  begin() {
    this.root.setAttribute("aria-busy", true);
    return ++this.turn;
  }

  /** Show these maps as the address says. Call it whenever they or the address change. */
  async show(samples, maps) {
    const turn = this.begin();
    const choices = colorChoices(samples, maps, state.get("color"));
    const exists = Object.values(choices).some((group) =>
      group.some(([name]) => name === state.get("color")),
    );
    const color = exists ? state.get("color") : usualColor(samples);
    const row = samples.ids.indexOf(state.get("sample"));
    // The class in `front` is one `of` a column, and stays there when the colours show something else.
    const [colorings, { classes, codes }, neighbors] = await Promise.all([
      coloringsOf(color, samples, maps),
      sharedColoring(state.get("of"), samples),
      row < 0 || samples.neighbors(row),
    ]);
    if (turn !== this.turn) return;

    const [coloring] = colorings;
    const code = classes?.indexOf(state.get("front")) ?? -1;
    const front = code < 0 ? null : maskWhere(samples.ids.length, (i) => codes[i] === code);
    const [selected, kept] = ["selected", "kept"].map((key) => readMask(state.get(key), samples));
    const focus = row < 0 ? null : { row, neighbors };
    if (this.samples && samples.key !== this.samples.key) this.part("find").value = "";
    if (color !== this.color)
      this.part("feature").value = color === featureColor(coloring.title) ? coloring.title : "";
    Object.assign(this, { samples, color, chosen: selected ?? front });
    const shaping = this.fillMenus(choices, color);
    const title = selected || !front ? "Selection" : state.get("front");
    const labelled = (this.part("labels").checked = state.get("labels") !== "off");
    this.drawMaps(maps, colorings, focus, { shaping, selected, kept, front, labelled }, title);

    const pressed = state.get("of") === color ? state.get("front") : null;
    const toFront = (name) =>
      state.set(name === pressed ? { front: null, of: null } : { front: name, of: color });
    refill(this.part("key"), keyElements({ coloring, shaping }, pressed, toFront));
    refill(this.part("sample"), cardElements(samples, state.get("sample"), focus, maps, coloring));
    refill(this.part("groups"), groupElements(samples, color === "groups"));
    this.part("coverage").textContent = `${coverage(samples)} ${samples.features.note}`;
    const subject = [samples, title, state.get("selected") ?? (front && state.get("of")), state.get("kept")];
    if (subject.some((part, i) => part !== this.subject?.[i])) {
      const elements = await selectionElements(samples, title, this.chosen, kept);
      if (turn !== this.turn) return;
      this.subject = subject;
      refill(this.part("selection"), elements);
    }
    this.root.setAttribute("aria-busy", false);
  }

  /** Returns the colouring whose classes set the shapes, if there is one. */
  fillMenus(choices, color) {
    const groups = Object.entries(choices).filter(([, group]) => group.length);
    const options = (pairs) => pairs.map(([value, text]) => new Option(text, value));
    this.part("color").replaceChildren(
      ...groups.map(([label, group]) => element("optgroup", { label }, options(group))),
    );
    this.part("color").value = color;
    const columns = shapeColumns(this.samples);
    const column = columns.find(({ name }) => name === state.get("shape"));
    this.part("shape").replaceChildren(
      ...options([["", "One shape"], ...columns.map(({ name }) => [name, name])]),
    );
    this.part("shape").value = column?.name ?? "";
    this.part("shape").closest("label").hidden = !columns.length;
    const features = this.samples.features.names.length;
    this.part("feature").closest("label").hidden = !features;
    this.part("feature").placeholder = counted(features, "feature");
    return column && byColumn(column);
  }

  drawMaps(maps, colorings, focus, marks, title) {
    const { ids, name } = this.samples;
    const highlights = [
      this.chosen && `Highlighted: ${title} (${counted(sizeOf(this.chosen), "sample")}).`,
      marks.kept && "Outlined in pink: a second selection.",
    ];
    const caption = [coverage(this.samples), ...highlights].filter(Boolean).join(" ");
    maps.forEach(({ title, axes, titles, ticks, shuffled }, i) => {
      const neighbors = focus && !shuffled ? focus.neighbors : [];
      const scene = {
        ...marks,
        ids,
        axes,
        titles,
        ticks,
        caption,
        name: `${name}: ${title}`,
        coloring: colorings[i],
      };
      Object.assign(scene, { shapes: marks.shaping?.codes, focus: focus && { row: focus.row, neighbors } });
      this.elements[i].show(scene, readCamera(state.get(`view${i + 1}`)));
    });
  }
}
