// The page around the maps: data set tabs, sorting, copying, and links to a run.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const viewer = new Viewer(document.getElementById("viewer"));

async function copy(button, text) {
  await navigator.clipboard.writeText(text);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
}

/** One data set is current in all sections. */
function choose(index, runs) {
  for (const part of all("[data-of]")) part.classList.toggle("elsewhere", Number(part.dataset.of) !== index);
  for (const tab of all("[data-tab]")) tab.setAttribute("aria-pressed", Number(tab.dataset.tab) === index);
  viewer.show(datasets[index], runs);
}

function findRun(id) {
  const index = datasets.findIndex(({ runs }) => runs.some((run) => run.id === id));
  return [index, datasets[index].runs.find((run) => run.id === id)];
}

/** Best first on the first click, and empty cells last in either direction. */
function sortBy(header) {
  const [body] = header.closest("table").tBodies;
  const opposite = { ascending: "descending", descending: "ascending" };
  const order = opposite[header.getAttribute("aria-sort")] ?? header.dataset.first ?? "ascending";
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    const key =
      cell && !cell.classList.contains("reason") ? (cell.dataset.value ?? cell.textContent.trim()) : "";
    return { row, key };
  });
  const sign = order === "ascending" ? 1 : -1;
  keyed.sort((a, b) => !a.key - !b.key || sign * natural(a.key, b.key));
  body.append(...keyed.map(({ row }) => row));
}

const actions = {
  "[data-tab]"(tab) {
    const before = tab.getBoundingClientRect().top;
    choose(Number(tab.dataset.tab));
    scrollBy(0, tab.getBoundingClientRect().top - before);
  },
  "[data-run]"(link) {
    const [index, run] = findRun(link.dataset.run);
    const [first, second] = datasets[index].start.map((i) => datasets[index].runs[i]);
    choose(index, [run, run === first ? second : first]);
    document.getElementById("maps").scrollIntoView();
  },
  "[data-copy]": (button) => copy(button, button.parentNode.querySelector(".paste").innerText),
  ".runs th": sortBy,
};

document.addEventListener("click", ({ target }) => {
  for (const [selector, act] of Object.entries(actions))
    if (target.closest(selector)) act(target.closest(selector));
});

for (const canvas of all("[data-run] canvas")) {
  const [index, run] = findRun(canvas.closest("[data-run]").dataset.run);
  drawThumbnail(canvas, datasets[index], run);
}
choose(0);
