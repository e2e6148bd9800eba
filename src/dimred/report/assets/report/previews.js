// The recommended map on each opening card.

import { refill } from "../common/dom.js";
import "../map/element.js";
import { keyElements } from "../map/key.js";
import { sharedColoring, usualColor } from "../viewer/colors.js";
import { pointsOf, samplesOf } from "./data.js";
import { runTitle } from "./panels.js";

export async function drawPreview(preview, run) {
  const [samples, { axes }] = await Promise.all([samplesOf(run), pointsOf(run)]);
  const coloring = await sharedColoring(usualColor(samples), samples);
  const scene = {
    ids: samples.ids,
    axes: axes.slice(0, 2),
    titles: run.titles,
    ticks: run.ticks,
    coloring,
    labelled: true,
    name: runTitle(run),
  };
  refill(preview.querySelector(".key"), keyElements(scene));
  preview.querySelector("dimred-map").show(scene);
}
