// Filtering and sorting a table of runs, as the address says.

import { distinct, once } from "../common/arrays.js";
import { all, element, menu, refill } from "../common/dom.js";
import { state } from "../common/state.js";
import { count, counted, natural } from "../common/text.js";

const OPPOSITE = { ascending: "descending", descending: "ascending" };

/** The rows in their first order, each with its method and parameters. */
const rowsIn = once((table) =>
  [...table.tBodies[0].rows].map((row) => {
    const named = all("[data-name]", row).filter((cell) => cell.textContent);
    const keys = Object.fromEntries(named.map((cell) => [cell.dataset.name, cell.textContent]));
    return { row, keys: { Method: row.dataset.method, ...keys } };
  }),
);

/** Best first on the first click. */
export function sortBy(header) {
  const order = OPPOSITE[header.getAttribute("aria-sort")] ?? header.dataset.first ?? "ascending";
  state.set({ sort: header.dataset.column, order });
}

/** Each filter offers the values that the filters before it leave, so no choice empties the table. */
function filter(rows) {
  const menus = [];
  for (const key of distinct(rows.flatMap(({ keys }) => Object.keys(keys)))) {
    const values = distinct(rows.map(({ keys }) => keys[key])).sort(natural);
    const wanted = values.find((value) => value === state.get(`runs.${key}`));
    if (values.length < 2 && !wanted) continue;
    menus.push(
      menu(key, [["", "All"], ...values], wanted ?? "", (value) => state.set({ [`runs.${key}`]: value })),
    );
    if (wanted) rows = rows.filter(({ keys }) => keys[key] === wanted);
  }
  return [rows, menus];
}

/** Empty cells come last in either direction. */
function sorted(table, rows) {
  const headers = [...table.tHead.rows[0].cells];
  const header = headers.find((each) => each.dataset.column === state.get("sort"));
  const order = state.get("order") === "descending" ? "descending" : "ascending";
  for (const each of headers) each.removeAttribute("aria-sort");
  if (!header) return rows;
  header.setAttribute("aria-sort", order);
  const keyed = rows.map((row) => {
    const cell = row.cells[header.cellIndex];
    return {
      row,
      key: cell && !cell.matches(".reason") ? (cell.dataset.value ?? cell.textContent.trim()) : "",
    };
  });
  const sign = order === "ascending" ? 1 : -1;
  return keyed.sort((a, b) => !a.key - !b.key || sign * natural(a.key, b.key)).map(({ row }) => row);
}

export function arrangeTable(section) {
  const table = section.querySelector("table");
  const asked = state.keys().filter((key) => /^(runs\.|sort$|order$|scores$)/.test(key));
  const arrangement = JSON.stringify(asked.map((key) => [key, state.get(key)]));
  if (table.dataset.arrangement === arrangement) return;
  table.dataset.arrangement = arrangement;

  const [kept, menus] = filter(rowsIn(table));
  const body = new DocumentFragment();
  for (const row of sorted(
    table,
    kept.map(({ row }) => row),
  ))
    body.append(row);
  table.tBodies[0].replaceChildren(body);

  const checked = state.get("scores") === "all";
  const onchange = () => state.set({ scores: checked ? null : "all" });
  const box = element("input", { type: "checkbox", checked, onchange, "data-key": "scores" });
  section.classList.toggle("all-scores", checked);
  refill(
    section.querySelector(".filters"),
    menus,
    element("label", { className: "check" }, box, "Show all scores"),
  );
  const total = rowsIn(table).length;
  section.querySelector(".shown").textContent =
    kept.length < total ? `${count(kept.length)} of ${counted(total, "row")} shown.` : "";
}
