// Calls to the server (see explorer/api.py).

import { unpack } from "../../report/assets/common/blocks.js";

const UNREACHABLE = "The explorer does not answer. Start it again with: dimred explore";

/** Call `receive` with each event of the answer. Aborting `signal` stops the server's work too. */
export async function stream(name, request, receive, signal) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  };
  const unreachable = (error) => Promise.reject(signal?.aborted ? error : new Error(UNREACHABLE));
  const response = await fetch(name, options).catch(unreachable);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      signal?.throwIfAborted();
      if (event.error) throw new Error(event.error);
      await receive(event);
    }
  }
}

export async function ask(name, request = {}) {
  let answer;
  await stream(name, request, (event) => (answer = event[name]));
  if (answer === undefined) throw new Error(UNREACHABLE);
  return typeof answer === "string" ? unpack(answer) : answer;
}

/** `fetch`, which is asked only once for the same argument in a row. */
function latest(fetch) {
  let last;
  return (argument) => {
    if (last?.argument !== argument) last = { argument, answer: fetch(argument) };
    last.answer.catch(() => (last = null));
    return last.answer;
  };
}

/** The samples of one version of a data set, as the viewer takes them. */
export async function loadSamples(source) {
  const samples = await ask("samples", source);
  async function moments(rows) {
    const { means, variances } = await ask("moments", { ...source, rows });
    return Array.from(means, (mean, i) => ({ mean, variance: variances[i] }));
  }
  const column = latest((index) => ask("feature", { ...source, index }));
  const neighbors = latest((row) => ask("neighbors", { ...source, row }));
  return { ...samples, neighbors, features: { ...samples.features, column, moments } };
}
