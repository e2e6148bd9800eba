// The report: one data set is current in all sections, and the address holds the whole view.

import { once } from "../common/arrays.js";
import { all } from "../common/dom.js";
import { copy } from "../common/output.js";
import { state } from "../common/state.js";
import { natural } from "../common/text.js";
import { FOR_OTHER_DATA, Viewer } from "../viewer/viewer.js";
import { catalogue, samplesOf } from "./data.js";
import { chosenRuns, fillPanel, mapOf, showing } from "./panels.js";
import { drawPreview } from "./previews.js";
import { arrangeTable, sortBy } from "./table.js";

const { parts } = catalogue;
const viewer = new Viewer(document.querySelector(".viewer"));
const both = viewer.part("both");
const tableMenu = document.querySelector(".choose-table");
const currentPart = () => parts.find(({ name }) => name === state.get("data")) ?? parts[0];
/** The changes to the address that make a data set the current one. */
const opening = (data) =>
  data === currentPart().name ? {} : { data, ...FOR_OTHER_DATA, ...showing(1, null), ...showing(2, null) };

const listed = once((names) => [...names].sort(natural).join(", "));

function findRun(id) {
  const part = parts.find(({ runs }) => runs.some((run) => run.id === id));
  return [part, part.runs.find((run) => run.id === id)];
}

function showSections(part) {
  const showOnly = (sections, key, name) =>
    sections.forEach((section) => section.classList.toggle("elsewhere", section.dataset[key] !== name));
  showOnly(all("[data-part]"), "part", part.name);
  showOnly(all("[data-dataset]"), "dataset", part.dataset);
  const card = all("[data-variant]").find(({ dataset }) => dataset.variant === part.name).parentNode;
  showOnly(all("[data-variant]", card), "variant", part.name);
  for (const select of [...all("nav .choose-part"), ...all(".choose-part", card)]) select.value = part.name;
  if (tableMenu) {
    const names = Array.from(tableMenu.options, ({ value }) => value);
    tableMenu.value = names.find((name) => name === state.get("table")) ?? names[0];
    showOnly(all("[data-table]"), "table", tableMenu.value);
  }
  arrangeTable(document.querySelector("[data-dataset]:not(.elsewhere)"));
}

async function show() {
  const part = currentPart();
  showSections(part);
  const [held, noMaps] = [".held", ".no-maps"].map((name) => document.querySelector(name));
  Object.assign(noMaps, { hidden: part.runs.length > 0, textContent: `No run on ${part.name} finished.` });
  viewer.root.hidden = !part.runs.length;
  if (viewer.root.hidden) return;
  const turn = viewer.begin();
  both.checked = (state.get("maps") ?? `${part.runs.length}`) !== "1";
  const runs = chosenRuns(part).slice(0, both.checked ? 2 : 1);
  const [samples, ...maps] = await Promise.all([
    samplesOf(runs[0]),
    ...runs.map((run, i) => mapOf(run, i + 1)),
  ]);
  if (turn !== viewer.turn) return;
  viewer.root.dataset.maps = runs.length;
  runs.forEach((_, i) => fillPanel(part, runs, i + 1));
  held.hidden = !samples.features.names.length;
  held.lastChild.textContent = listed(samples.features.names);
  await viewer.show(samples, maps);
}

function goTo(id) {
  const section = document.getElementById(id);
  if (!section) return;
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

const actions = {
  "a[href^='#']"(link) {
    state.set({ ...opening(link.dataset.open ?? currentPart().name), at: link.hash.slice(1) });
    goTo(state.get("at"));
  },
  "[data-run]"(link) {
    const [part, run] = findRun(link.dataset.run);
    const color = link.dataset.color ?? state.get("color");
    state.set({ ...opening(part.name), ...showing(1, run), ...showing(2, null), color, at: "maps" });
    goTo("maps");
  },
  "[data-copy]": (button) => copy(button, button.parentNode.previousElementSibling.innerText),
  ".runs th[data-column]": sortBy,
};

document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(actions)) {
    if (!event.target.closest(selector)) continue;
    event.preventDefault();
    act(event.target.closest(selector));
  }
});

for (const select of all(".choose-part")) {
  select.onchange = () => state.set(opening(select.value));
}

if (tableMenu) tableMenu.onchange = () => state.set({ table: tableMenu.value });
both.onchange = () => state.set({ maps: both.checked ? "2" : "1" });

// The style sheet unfolds these for print too, but only in recent browsers.
addEventListener("beforeprint", () => {
  const folded = all("details:not([open])");
  const unfold = (open) => folded.forEach((details) => (details.open = open));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});

async function start() {
  document.documentElement.className = "live";
  // The cards come first, since their keys shift all that lies below.
  for (const preview of all("[data-preview]"))
    await drawPreview(preview, findRun(preview.dataset.preview)[1]);
  state.watch(show);
  await show();
  // After a reload the browser returns to where the reader was. A link that was passed on names its section.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goTo(state.get("at"));
}

start();
