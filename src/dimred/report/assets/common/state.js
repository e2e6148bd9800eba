// What the page shows, kept in the address after the "#", so that reload, Back and bookmarks work.

const watchers = [];
const fromAddress = () => new URLSearchParams(location.hash.slice(1));
let [values, lastSeries] = [fromAddress(), null];

function announce() {
  for (const watcher of watchers) watcher();
}

function store(changes, method) {
  const before = String(values);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") values.delete(key);
    else values.set(key, value);
  }
  if (String(values) === before) return false;
  try {
    history[method](null, "", `${location.href.split("#")[0]}#${values}`);
  } catch {
    // A page in a sandboxed frame has no history, and works without it.
  }
  return true;
}

export const state = {
  get: (key) => values.get(key),
  keys: () => [...values.keys()],
  /** A step that Back undoes. A null removes its key. Successive changes of one `series` are one step. */
  set(changes, series = null) {
    if (!store(changes, series && series === lastSeries ? "replaceState" : "pushState")) return;
    lastSeries = series;
    announce();
  },
  /** Record what is on the screen already, such as a zoom. */
  remember: (changes) => store(changes, "replaceState"),
  watch: (watcher) => watchers.push(watcher),
};

addEventListener("popstate", () => {
  [values, lastSeries] = [fromAddress(), null];
  announce();
});
