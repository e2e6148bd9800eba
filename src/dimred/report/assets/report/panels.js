// The two maps: which runs they show, the menus that choose them, and the scores below them.

import { distinct } from "../common/arrays.js";
import { menu, note, refill } from "../common/dom.js";
import { state } from "../common/state.js";
import { natural } from "../common/text.js";
import { scoreLine } from "../viewer/scores.js";
import { catalogue, pointsOf } from "./data.js";

/** Which components to draw. */
const VIEWS = { "1 and 2": [0, 1], "1 and 3": [0, 2], "2 and 3": [1, 2], "3-D": [0, 1, 2], "1-D": [0] };

/** The changes to the address that put a run into a map, seen whole. */
export const showing = (number, run) => ({
  [`map${number}`]: run?.id ?? null,
  [`view${number}`]: null,
  [`axes${number}`]: null,
});

/** Of these runs, the one that is most like `run`. */
function nearest(runs, run) {
  const likeness = (other) =>
    100 * (other.method === run.method) +
    Object.keys(run.keys).filter((key) => other.keys[key] === run.keys[key]).length;
  return runs.reduce((best, other) => (likeness(other) > likeness(best) ? other : best));
}

const alongside = (part, run) => part.runs.filter((other) => other.samples === run.samples);

/** The runs that the address names. The second is always of the same samples as the first. */
export function chosenRuns(part) {
  const byId = (id) => part.runs.find((run) => run.id === id);
  const opening = part.opening.map(byId);
  const first = byId(state.get("map1")) ?? opening[0];
  const second = byId(state.get("map2")) ?? opening.find((run) => run !== first) ?? first;
  return [first, nearest(alongside(part, first), second)];
}

export function runTitle({ method, keys }) {
  const setting = Object.entries(keys).filter(([key]) => key === "data_seed" || !key.startsWith("data_"));
  return `${method} (${setting.map((pair) => pair.join(" ")).join(", ")})`;
}

function viewOf(run, number) {
  const wanted = state.get(`axes${number}`);
  return run.k > 2 && Object.hasOwn(VIEWS, wanted) ? wanted : ({ 1: "1-D", 3: "3-D" }[run.k] ?? "1 and 2");
}

/** A run as the viewer takes it. */
export async function mapOf(run, number) {
  const { axes, scores } = await pointsOf(run);
  const pick = (values) => VIEWS[viewOf(run, number)].map((axis) => values[axis]);
  return { ...run, title: runTitle(run), axes: pick(axes), titles: pick(run.titles), scores };
}

function menus(runs, run, number) {
  const choose = (test, among) => (value) =>
    state.set(
      showing(
        number,
        nearest(
          among.filter((other) => test(other) === value),
          run,
        ),
      ),
    );
  const method = (other) => other.method;
  const kin = runs.filter((other) => other.method === run.method);
  const parameters = Object.entries(run.keys).map(([key, value]) => {
    const valueOf = (other) => other.keys[key];
    const values = distinct(kin.map(valueOf)).sort(natural);
    return values.length > 1 && menu(key, values, value, choose(valueOf, kin));
  });
  const chooseView = (view) => state.set({ [`axes${number}`]: view, [`view${number}`]: null });
  return [
    menu("Method", distinct(runs.map(method)), run.method, choose(method, runs)),
    parameters,
    run.k > 2 && menu("Components", Object.keys(VIEWS), viewOf(run, number), chooseView),
  ];
}

function about(run, number) {
  const shown = VIEWS[viewOf(run, number)].length;
  const scores = Object.entries(run.scores).map(([name, value]) => ({ ...catalogue.scores[name], value }));
  const notes = [
    run.note,
    shown < run.k &&
      `This view has ${shown} of the ${run.k} components. The scores are those of all ${run.k}.`,
    shown === 1 && "The height of a point means nothing.",
  ].filter(Boolean);
  return [scoreLine(scores, run.badges), notes.length && note(notes.join(" "))];
}

export function fillPanel(part, runs, number) {
  const [panel, run] = [document.getElementById(`map${number}`), runs[number - 1]];
  refill(
    panel.querySelector(".menus"),
    menus(number === 1 ? part.runs : alongside(part, runs[0]), run, number),
  );
  refill(panel.querySelector(".about"), about(run, number));
}
