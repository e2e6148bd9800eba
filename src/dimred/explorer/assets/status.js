// Says what the explorer is doing, and takes away whatever belongs to an earlier setting.

import { all, element, note, refill } from "../../report/assets/common/dom.js";
import { percent } from "../../report/assets/common/text.js";
import { showError } from "./fields.js";

const part = (selector) => document.querySelector(selector);
const [stage, bar] = [".stage", "progress"].map(part);
const cover = part(".panel").appendChild(element("div", { className: "cover" }));
export const stopButton = part(".stop");
export const scoresBox = part(".about");
export const configBox = part("#config > div");
export const metricsBox = part("#metrics > div");

/** With a text, the map is covered and cannot be used. */
function coverMap(text, failed = false) {
  cover.textContent = text;
  cover.classList.toggle("failed", failed);
  document.body.classList.toggle("outdated", Boolean(text));
  for (const each of all("dimred-map, .toolbar, .legend, aside")) each.inert = Boolean(text);
}

function setWorking(working, text, action) {
  document.body.classList.toggle("working", working);
  stage.textContent = text;
  bar.hidden = !working;
  Object.assign(stopButton, { hidden: !action, textContent: action });
  for (const box of [configBox, metricsBox]) {
    if (!box.querySelector("pre, table"))
      refill(box, note(working ? `${text} …` : "There is no result for this setting."));
  }
}

export const status = {
  start() {
    showError();
    for (const box of [scoresBox, configBox, metricsBox]) refill(box);
    coverMap("Starting …");
  },
  progress({ stage, done, total }) {
    const text = total ? `Computing ${stage}: ${percent(done / total)}` : stage;
    setWorking(true, text, "Cancel");
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    if (cover.textContent) cover.textContent = `${text} …`;
  },
  showMap: () => coverMap(""),
  finish: () => setWorking(false, "Up to date"),
  cancel() {
    setWorking(false, "Cancelled", "Fit again");
    if (cover.textContent) coverMap("The fit was cancelled.");
  },
  /** The message stands at its field, and in place of the map. */
  fail(field, message) {
    for (const box of [scoresBox, configBox, metricsBox]) refill(box);
    setWorking(false, "No result", "Try again");
    showError(field, message);
    coverMap(message, true);
  },
};
