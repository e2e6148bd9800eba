// The explorer: whenever the setting or the data changes, the fit in progress is cancelled and a new one starts.

import { dequantize, unpack } from "../../report/assets/common/blocks.js";
import { element, refill } from "../../report/assets/common/dom.js";
import { state } from "../../report/assets/common/state.js";
import { unpackScores } from "../../report/assets/viewer/colors.js";
import { scoreLine } from "../../report/assets/viewer/scores.js";
import { FOR_OTHER_DATA, Viewer } from "../../report/assets/viewer/viewer.js";
import { ask, loadSamples, stream } from "./api.js";
import { Fields, defaults } from "./fields.js";
import { configElements, metricElements } from "./results.js";
import { configBox, metricsBox, scoresBox, status, stopButton } from "./status.js";

const CHECK_FILES_MS = 2000;

const viewer = new Viewer(document.querySelector(".viewer"));
const [datasetMenu, methodMenu] = ["dataset", "method"].map((id) => document.getElementById(id));

/** The data sets on offer, or the `problem` that keeps the config from being read. */
let listing = null;
/** The `samples` of the chosen data set's current `version`, and the `fields` of the chosen `method`. */
let [loaded, form] = [null, null];
/** The latest fit: its `key`, the `controller` that cancels it, and once they exist its `samples` and `map`. */
let fit = null;

function begin(key) {
  fit?.controller.abort();
  fit = { key, controller: new AbortController() };
  status.start();
  return fit;
}

/** Run `work`, and show its failure at the field that `blame` names, unless the fit has been replaced. */
async function attempt(own, blame, work) {
  try {
    await work();
  } catch (error) {
    if (!own.controller.signal.aborted) status.fail(blame(error.message), error.message);
  }
}

function load(source) {
  const own = begin(source.version);
  status.progress({ stage: `Reading ${source.dataset}` });
  attempt(
    own,
    () => "dataset",
    async () => {
      const samples = await loadSamples(source);
      own.controller.signal.throwIfAborted();
      [loaded, form] = [{ version: source.version, samples }, null];
      refill(
        methodMenu,
        samples.methods.map(({ name, title }) => new Option(title, name)),
      );
      update();
    },
  );
}

function run(request, title) {
  const own = begin(JSON.stringify(request));
  const { signal } = own.controller;
  async function receive({ progress, map, scores, groups, config }) {
    if (progress) return status.progress(progress);
    if (!(map ?? scores ?? groups)) return;
    const content = await unpack(map ?? scores ?? groups);
    signal.throwIfAborted();
    if (map) {
      own.samples = loaded.samples;
      own.map = { ...content, title, axes: content.axes.map(dequantize), scores: {} };
      form.fields.showChosen(content.chosen);
      refill(configBox, configElements(config));
    } else if (scores) {
      own.map.scores = unpackScores(content.points);
      refill(metricsBox, metricElements(content));
      refill(scoresBox, scoreLine(content.leading.map((name) => content.table[name])));
    } else own.samples = { ...own.samples, groups: content };
    await viewer.show(own.samples, [own.map]);
    if (!signal.aborted) status.showMap();
  }
  status.progress({ stage: "Starting" });
  attempt(
    own,
    (message) => form.fields.blame(message) ?? "method",
    async () => {
      await stream("fit", request, receive, signal);
      if (!signal.aborted) status.finish();
    },
  );
}

function update() {
  if (!listing) return;
  if (listing.problem) {
    begin(null);
    return status.fail("dataset", listing.problem);
  }
  const { name, version } =
    listing.datasets.find(({ name }) => name === state.get("data")) ?? listing.datasets[0];
  const source = { dataset: name, version };
  datasetMenu.value = name;
  if (loaded?.version !== version) return fit?.key === version || load(source);

  const { methods } = loaded.samples;
  const method = methods.find(({ name }) => name === state.get("method")) ?? methods[0];
  methodMenu.value = method.name;
  if (form?.method !== method)
    form = { method, fields: new Fields(document.querySelector(".parameters"), method.controls) };
  const request = { ...source, method: method.name, values: form.fields.update() };
  const setting = Object.entries(request.values).map((pair) => pair.join(" "));
  if (fit?.key !== JSON.stringify(request))
    run(request, method.title + (setting.length ? ` (${setting.join(", ")})` : ""));
  else if (fit.map)
    attempt(
      fit,
      () => "dataset",
      () => viewer.show(fit.samples, [fit.map]),
    );
}

/** The config and the data files may be edited at any time. */
async function checkFiles() {
  const found = await ask("datasets").then(
    (datasets) => ({ datasets }),
    (error) => ({ problem: error.message }),
  );
  if (JSON.stringify(found) === JSON.stringify(listing)) return;
  listing = found;
  const group = (label, own) => {
    const options = listing.datasets
      .filter((each) => each.own === own)
      .map(({ name }) => new Option(name, name));
    return options.length && element("optgroup", { label }, options);
  };
  if (listing.datasets) refill(datasetMenu, group("In your config", true), group("Examples", false));
  update();
}

// A width or a neighbourhood that suits one data set says nothing about another.
datasetMenu.onchange = () =>
  state.set({ ...defaults(), ...FOR_OTHER_DATA, data: datasetMenu.value, view1: null });
methodMenu.onchange = () => state.set({ ...defaults(), method: methodMenu.value, view1: null });

stopButton.onclick = () => {
  fit.controller.abort();
  if (document.body.matches(".working")) return status.cancel();
  fit = null;
  update();
};

async function watchFiles() {
  if (!document.hidden || !listing) await checkFiles();
  setTimeout(watchFiles, CHECK_FILES_MS);
}

state.watch(update);
watchFiles();
