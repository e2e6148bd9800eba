// The supported groups, listed beside the maps while nothing is selected.

import { element, note } from "../common/dom.js";
import { state } from "../common/state.js";
import { counted } from "../common/text.js";
import { byColumn, tally } from "../map/coloring.js";
import { swatch } from "../map/key.js";

/** `colored` says whether the maps have the groups' colours, without which swatches would mislead. */
export function groupElements({ groups }, colored) {
  if (!groups) return [];
  const sizes = tally(byColumn(groups));
  function choose(front, { target }) {
    target.closest("aside").focus({ preventScroll: true }); // the list is about to give way
    state.set({ color: "groups", front, of: "groups" });
  }
  const entry = (name, code) =>
    element(
      "button",
      { "data-key": name, onclick: (event) => choose(name, event) },
      colored && swatch(groups.colors[code]),
      element("b", {}, name),
      element("small", {}, counted(sizes[code], "sample")),
      element("span", {}, groups.notes[code]),
    );
  return [
    element("h3", {}, "Which clusters are real?"),
    note(`In ${groups.whose}: ${groups.summary}`),
    groups.classes.length > 1 && groups.classes.map(entry),
  ];
}
