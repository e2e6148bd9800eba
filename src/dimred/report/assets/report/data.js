// The samples, features and maps that the page carries (see report/payload.py), unpacked on first use.

import { once } from "../common/arrays.js";
import { dequantize, unpack } from "../common/blocks.js";
import { moments } from "../viewer/differences.js";
import { unpackScores } from "../viewer/colors.js";

const block = (id) => JSON.parse(document.getElementById(id).textContent);

export const catalogue = block("catalogue");

function heldFeatures({ chunks, perChunk, ...description }) {
  const unpacked = [];
  const chunk = (i) => (unpacked[i] ??= unpack(chunks[i]));
  return {
    ...description,
    column: async (index) => (await chunk(Math.floor(index / perChunk)))[index % perChunk],
    async moments(rows) {
      const columns = (await Promise.all(chunks.map((_, i) => chunk(i)))).flat();
      return columns.map(({ low, step, codes }) => {
        const { mean, variance } = moments(codes, rows);
        return { mean: low + step * mean, variance: step ** 2 * variance };
      });
    },
  };
}

async function unpackSamples(id) {
  const { graph, ...samples } = await unpack(block(`samples-${id}`));
  const k = graph.length / samples.ids.length;
  const neighbors = (row) => [...graph.subarray(k * row, k * (row + 1))].filter((other) => other >= 0);
  return { ...samples, neighbors, features: heldFeatures(block(`features-${id}`)) };
}

const sampleSets = {};
export const samplesOf = (run) => (sampleSets[run.samples] ??= unpackSamples(run.samples));

export const pointsOf = once(async (run) => {
  const { axes, scores } = await unpack(block(`run-${run.id}`));
  return { axes: axes.map(dequantize), scores: unpackScores(scores) };
});
