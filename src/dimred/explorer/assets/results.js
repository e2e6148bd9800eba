// What a fit gives besides its map: the scores, the spectrum and the lines for the config.

import { button, element, note } from "../../report/assets/common/dom.js";
import { copy } from "../../report/assets/common/output.js";

const number = (text) => element("td", { className: "number" }, text);
const digits = (value) => number(String(Number(value.toPrecision(4))));
const share = (value) => number(`${(100 * value).toFixed(1)}%`);

function table(id, caption, heads, rows) {
  const head = element(
    "tr",
    {},
    heads.map((text) => element("th", { className: "number" }, text)),
  );
  const body = element(
    "tbody",
    {},
    rows.map((cells) => element("tr", {}, cells)),
  );
  return (
    rows.length && element("table", { id }, element("caption", {}, caption), element("thead", {}, head), body)
  );
}

export function metricElements({ table: scores, spectrum, corner, space }) {
  let sum = 0;
  const scoreRow = ({ title, value, meaning }) => [
    element("th", {}, title),
    number(value),
    element("td", { className: "note" }, meaning),
  ];
  const spectrumRow = ([eigenvalue, part], i) => [
    number(`${i + 1}`),
    digits(eigenvalue),
    share(part),
    share((sum += part)),
  ];
  return [
    space.length && note(space.join(" ")),
    table("scores", "Scores", [], Object.values(scores).map(scoreRow)),
    table(
      "spectrum",
      "Top eigenvalues",
      ["Component", "Eigenvalue", "Explained", "In all"],
      spectrum.map(spectrumRow),
    ),
    table(
      "corner",
      "Corner of the centred kernel matrix",
      [],
      corner.map((row) => row.map(digits)),
    ),
  ];
}

export const configElements = (snippets) =>
  snippets.map(({ where, lines }) => [
    note(where),
    element("pre", {}, lines),
    element(
      "div",
      { className: "actions" },
      button("Copy", ({ target }) => copy(target, lines), { "data-key": where }),
    ),
  ]);
