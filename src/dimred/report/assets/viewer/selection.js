// What sets a selection apart, beside the maps.

import { maskWhere, rowsOf, sizeOf } from "../common/arrays.js";
import { button, element, note } from "../common/dom.js";
import { copy, download } from "../common/output.js";
import { state } from "../common/state.js";
import { count, counted, natural, percent, short } from "../common/text.js";
import { term } from "../common/tooltip.js";
import { featureColor } from "./colors.js";
import { compareColumns, rankFeatures } from "./differences.js";
import { maskText } from "./masks.js";

const [MOST_HIGHER, MOST_LOWER] = [8, 4];
const MOST_CLASSES = 4;
const EFFECT =
  "The difference of the two means in standard deviations (Cohen's d). Above 0.8 it counts as large. " +
  "With few samples, each feature's variance is shrunk towards the mean of all. " +
  "It describes the selection and is no test: any part of a map differs from the rest in something.";

const line = (head, ...cells) =>
  element(
    "tr",
    {},
    element("th", {}, head),
    cells.map((cell) => element("td", {}, cell)),
  );
const table = (className, heads, lines) =>
  element("table", { className }, element("thead", {}, line(...heads)), element("tbody", {}, lines));

/** `chosen` is compared with `kept`, or without that with the rest. Both are masks or null. */
export async function selectionElements(samples, title, chosen, kept) {
  const keeping = kept && [
    note(
      `${counted(sizeOf(kept), "sample")} kept for comparison, outlined in pink. `,
      !chosen && "Now select others.",
    ),
    element(
      "div",
      { className: "actions" },
      button("Stop comparing", () => state.set({ kept: null })),
    ),
  ];
  if (!chosen) return keeping;
  const rows = rowsOf(chosen);
  const others = rowsOf(maskWhere(chosen.length, (row) => !chosen[row] && (!kept || kept[row])));
  const shared = kept ? sizeOf(kept) - others.length : 0;
  const heads = ["Selected", kept ? "Kept" : "Rest"];
  return [
    element("h3", {}, `${title}: ${counted(rows.length, "sample")}`),
    samples.ids.length < samples.total && note("Only the points that are shown are counted and compared."),
    actions(samples, chosen, rows),
    keeping,
    shared && note(`${count(shared)} of the kept samples are selected too, and count as selected only.`),
    others.length
      ? [await featureElements(samples.features, rows, others, heads), makeUp(samples, rows, others, heads)]
      : note("No samples are left to compare with."),
  ];
}

function actions(samples, chosen, rows) {
  const ids = () =>
    `${rows
      .map((row) => samples.ids[row])
      .sort(natural)
      .join("\n")}\n`;
  const cleared = { selected: null, front: null, of: null };
  return element(
    "div",
    { className: "actions" },
    button("Download ids", () =>
      download(`${samples.name}-ids.txt`, new Blob([ids()], { type: "text/plain" })),
    ),
    button("Copy ids", ({ target }) => copy(target, ids())),
    button("Compare with…", () => state.set({ ...cleared, kept: maskText(chosen, samples) }), {
      title: "Keep this selection, and compare the next one with it",
    }),
    button("Clear", () => state.set(cleared)),
  );
}

async function featureElements(features, rows, others, heads) {
  if (!features.names.length) return note(features.note);
  const ranked = await rankFeatures(features, rows, others);
  const strongest = (sign, most) => ranked.filter(({ effect }) => sign * effect > 0).slice(0, most);
  const featureLine = ({ name, here, there, effect }) => {
    const rough = (mean) => short(Math.abs(mean) < 1e-4 * Math.abs(here - there) ? 0 : mean);
    return line(
      button(name, () => state.set({ color: featureColor(name) }), {
        className: "link",
        title: "Colour by this feature",
      }),
      rough(here),
      rough(there),
      (effect > 0 ? "+" : "−") + (Math.abs(effect) < 1000 ? Math.abs(effect).toFixed(1) : "∞"),
    );
  };
  const listing = (title, found) =>
    found.length && table("features", [title, ...heads, term("Effect", EFFECT)], found.map(featureLine));
  const ranking = `Only ${count(features.names.length)} of the ${count(features.total)} features were ranked.`;
  return [
    listing("Higher mean", strongest(1, MOST_HIGHER)),
    listing("Lower mean", strongest(-1, MOST_LOWER)),
    !ranked.length && note("No feature differs."),
    features.names.length < features.total && note(`${ranking} This page holds no others.`),
  ];
}

function makeUp({ columns, groups }, rows, others, heads) {
  const compared = compareColumns(groups ? [...columns, groups] : columns, rows, others);
  return compared.map(({ coloring, shares, medians }) => {
    const middle = (median) => (Number.isNaN(median) ? "missing" : coloring.rough(median));
    const lines = shares ? shareLines(shares) : line("median", ...medians.map(middle));
    return table("make-up", [coloring.title, ...heads], lines);
  });
}

const bar = (share) =>
  element("span", { className: "bar", style: `--share: ${100 * share}%` }, percent(share));

function shareLines(shares) {
  const rest = shares.length > MOST_CLASSES + 1 ? shares.slice(MOST_CLASSES) : [];
  const sum = (side) => bar(rest.reduce((total, each) => total + each[side], 0));
  return [
    shares
      .slice(0, shares.length - rest.length)
      .map(({ name, here, there }) => line(name, bar(here), bar(there))),
    rest.length && line(`${count(rest.length)} more`, sum("here"), sum("there")),
  ];
}
