// The key of a scene: what it says, and how it looks in the page.

import { extent } from "../common/arrays.js";
import { element, note } from "../common/dom.js";
import { count } from "../common/text.js";
import { tally } from "./coloring.js";
import { SHAPES } from "./shapes.js";
import { DARK, LIGHT, MISSING } from "./theme.js";

const MOST_ENTRIES = 300;

/** A section for the colours and one for the shapes. Each has a `title` and `entries`, and a scale has a `ramp`. */
export function keyOf({ coloring, shaping }) {
  const sections = coloring.title ? [coloring.classes ? classKey(coloring) : scaleKey(coloring)] : [];
  if (!shaping) return sections;
  const { title, entries } = classKey(shaping);
  const shaped = entries.map(({ text, size, code }) => ({ text, size, shape: code, color: LIGHT.soft }));
  if (shaping !== coloring) return [...sections, { title, entries: shaped }];
  return [{ title, entries: entries.map((entry) => ({ ...entry, shape: entry.code })) }];
}

function classKey(coloring) {
  const { title, classes, colors } = coloring;
  const counts = tally(coloring);
  const present = [...classes.keys()].filter((code) => counts[code]);
  const entries = present
    .slice(0, MOST_ENTRIES)
    .map((code) => ({ code, text: classes[code], color: colors[code], size: counts[code] }));
  if (present.length > entries.length)
    entries.push({ text: `and ${count(present.length - entries.length)} more` });
  return { title, entries };
}

function scaleKey({ title, values, range: [low, high], ramp, rough, missing = "missing" }) {
  const [least, most] = extent(values);
  const ends = [(least < low ? "≤ " : "") + rough(low), (most > high ? "≥ " : "") + rough(high)];
  return { title, ramp, ends, entries: values.includes(NaN) ? [{ text: missing, color: MISSING }] : [] };
}

/** The style sheet chooses between the two. */
const themed = (paint) => `--on-light: ${paint(LIGHT)}; --on-dark: ${paint(DARK)};`;

export function swatch(color, shape = 0) {
  const corners = SHAPES[shape].map((corner) =>
    corner.map((at) => `${(50 + (100 * at) / 3).toFixed(1)}%`).join(" "),
  );
  const style = `${themed((theme) => theme.adapt(color))} clip-path: polygon(${corners})`;
  return element("i", { className: "swatch", style });
}

/** With `choose`, each class is a button that is pressed while the class is `front`. */
export function keyElements(scene, front, choose) {
  function entryElement({ code, text, color, shape, size }) {
    const content = [
      color && swatch(color, shape),
      element("span", {}, text),
      size && element("small", {}, count(size)),
    ];
    if (!choose || code === undefined) return element("span", { className: "entry" }, content);
    const pressing = { "aria-pressed": text === front, "data-key": text, onclick: () => choose(text) };
    return element("button", { className: "entry", ...pressing }, content);
  }
  function scaleElement(ramp, [low, high]) {
    const style = themed((theme) => `linear-gradient(to right, ${ramp.map(theme.adapt)})`);
    return element("span", { className: "entry" }, low, element("i", { className: "ramp", style }), high);
  }
  const sections = keyOf(scene).map(({ title, ramp, ends, entries }) =>
    element("div", {}, element("b", {}, title), ramp && scaleElement(ramp, ends), entries.map(entryElement)),
  );
  return [sections, scene.coloring.meaning && note(scene.coloring.meaning)];
}
