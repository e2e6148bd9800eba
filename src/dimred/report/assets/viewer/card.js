// The card of one sample: its metadata, its true neighbours, and whether its place can be trusted.

import { button, element, note } from "../common/dom.js";
import { state } from "../common/state.js";
import { count } from "../common/text.js";
import { term } from "../common/tooltip.js";
import { byColumn } from "../map/coloring.js";
import { DOUBTFUL, POINT_SCORES } from "./colors.js";

const RELIABLE = 0.95;
const FEW_SAMPLES = 20;
const MOST_IN_TOOLTIP = 8;

/** The colourings to quote for a sample: the columns, and the one in use. */
function quoted({ columns, groups }, coloring, most = Infinity) {
  const listed = [...columns.slice(0, most), ...(groups ? [groups] : [])].map(byColumn);
  const isListed = !coloring.text || listed.some(({ codes }) => codes === coloring.codes);
  return isListed ? listed : [...listed, coloring];
}

const facts = (colorings, row) =>
  element(
    "dl",
    {},
    colorings.map(({ title, text }) => [element("dt", {}, title), element("dd", {}, text(row))]),
  );

export const tooltipElements = (samples, coloring, row) => [
  element("b", {}, samples.ids[row]),
  facts(quoted(samples, coloring, MOST_IN_TOOLTIP), row),
];

/** `focus` has the sample's `row` and its true `neighbors`. */
export function cardElements(samples, id, focus, maps, coloring) {
  const reason = samples.absent.reasons[samples.absent.ids.indexOf(id)];
  if (!focus && reason === undefined) return [];
  const close = button("Close", () => state.set({ sample: null }));
  const head = element("header", {}, element("h3", {}, `Sample ${id}`), close);
  if (!focus) return [head, element("p", {}, `It is not in the map: ${reason}.`)];
  const shared = coloring.missing ? {} : coloring; // the verdicts give each map's own scores
  return [
    head,
    facts(quoted(samples, shared), focus.row),
    maps.map((map) => verdict(map, focus.row, samples.total)),
    neighborElements(samples, focus.neighbors),
  ];
}

function inWords(trust, continuity, total) {
  const faults = [
    trust < RELIABLE &&
      `${trust < DOUBTFUL ? "it lies" : "it lies partly"} among false neighbours, which are far from it in the data`,
    continuity < RELIABLE &&
      `${continuity < DOUBTFUL ? "its" : "some of its"} true neighbours lie far from it in the map`,
  ].filter(Boolean);
  if (!faults.length)
    return ["good", "Its place can be trusted", "the points around it are also near it in the data"];
  const isBad = total >= FEW_SAMPLES && (trust < DOUBTFUL || continuity < DOUBTFUL);
  return [
    isBad ? "bad" : "fair",
    isBad ? "Do not trust its place" : "Its place is only roughly right",
    total < FEW_SAMPLES
      ? "some of its neighbours differ, and among so few samples each counts much"
      : faults.join(", and "),
  ];
}

function verdict({ title, scores, shuffled }, row, total) {
  const where = element("small", {}, title);
  const [trust, continuity] = Object.keys(POINT_SCORES).map((name) => scores[name]?.[row]);
  if (shuffled || !Number.isFinite(trust)) {
    const why = shuffled
      ? "This map is of shuffled data, so its place means nothing."
      : "Its place has not been scored.";
    return element("p", { className: "verdict" }, where, why);
  }
  const [grade, judgement, why] = inWords(trust, continuity, total);
  const figures = Object.entries(POINT_SCORES)
    .filter(([name]) => Number.isFinite(scores[name]?.[row]))
    .map(([name, { title, meaning }]) =>
      element("small", {}, term(title, meaning), ` ${scores[name][row].toFixed(2)}`),
    );
  const sentence = [element("b", {}, judgement), `: ${why}.`];
  return element("p", { className: `verdict ${grade}` }, where, sentence, figures);
}

function neighborElements({ ids, total }, neighbors) {
  if (!neighbors.length) return note("Its true neighbours were not computed.");
  const open = (row) => button(ids[row], () => state.set({ sample: ids[row] }), { className: "link" });
  const among = ids.length < total ? "shown samples" : "samples";
  return [
    note(`Lines join it to its true neighbours, the ${among} that are nearest to it in the data:`),
    element("p", { className: "neighbors" }, neighbors.map(open)),
  ];
}
