// What "Find" suggests for a text: samples by id, rows that are not in the map, and metadata values.

import { maskWhere, sizeOf } from "../common/arrays.js";
import { matching } from "../common/suggest.js";
import { count, counted, natural } from "../common/text.js";
import { byColumn } from "../map/coloring.js";
import { featureColor, sharedColoring } from "./colors.js";

const MOST_OF_A_KIND = 8;
/** Each takes the sign of a comparison. */
const TESTS = {
  "<=": (sign) => sign <= 0,
  ">=": (sign) => sign >= 0,
  "<": (sign) => sign < 0,
  ">": (sign) => sign > 0,
  "=": (sign) => sign === 0,
  "==": (sign) => sign === 0,
  "!=": (sign) => sign !== 0,
};
/** Only before a further condition, since a value may be "head and neck". */
const AND = / and (?=(?:(?! and ).)+[<>=])/i;

/** Exact matches come first. `actions` has `open(id)` for one sample and `select(mask)` for several. */
export function findSuggestions(samples, text, actions) {
  if (!text) return [];
  const found = [byId, byListOfIds, byClass, byConditions].flatMap((find) => find(samples, text));
  found.sort((a, b) => b.exact - a.exact);
  const suggestions = found.map(({ text, detail, id, mask, findMask }) => ({
    text,
    detail: detail ?? counted(sizeOf(mask), "sample"),
    choose: async () => (id === undefined ? actions.select(mask ?? (await findMask())) : actions.open(id)),
  }));
  const unsearched = samples.total + samples.absent.total - samples.ids.length - samples.absent.ids.length;
  const detail = unsearched ? `${counted(unsearched, "row")} of the data are not in this page.` : "";
  if (!found.length) return [{ text: "No id or metadata value matches.", detail }];
  return unsearched && !found[0].exact ? [...suggestions, { text: "No exact match.", detail }] : suggestions;
}

/** 2 for the very text, and 1 if only the case differs. */
const exactness = (name, text) => (name === text ? 2 : Number(name.toLowerCase() === text.toLowerCase()));

function byId({ ids, absent }, text) {
  const first = (names, rows, detail) =>
    rows.slice(0, MOST_OF_A_KIND).map((row) => {
      const id = names[row];
      return { id, text: id, detail: detail(row), exact: exactness(id, text) };
    });
  const rows = matching(ids, text);
  const starts = ({ id }) => id.toLowerCase().startsWith(text.toLowerCase());
  const shown = first(ids, rows, () => "sample").sort((a, b) => starts(b) - starts(a) || natural(a.id, b.id));
  const dropped = first(
    absent.ids,
    matching(absent.ids, text),
    (row) => `not in the map: ${absent.reasons[row]}`,
  );
  if (rows.length < 2) return [...shown, ...dropped];
  const mask = new Uint8Array(ids.length);
  for (const row of rows) mask[row] = 1;
  return [...shown, ...dropped, { text: `All ids that contain "${text}"`, mask, exact: 0 }];
}

function byListOfIds({ ids }, text) {
  const wanted = new Set(text.split(/[\s,;]+/));
  const mask = maskWhere(ids.length, (row) => wanted.size > 1 && wanted.has(ids[row]));
  if (sizeOf(mask) < 2) return [];
  return [
    { text: "These ids", detail: `${count(sizeOf(mask))} of ${count(wanted.size)} found`, mask, exact: 0.5 },
  ];
}

/** A value that only one sample has opens that sample. */
function having({ ids }, text, test, exact) {
  const mask = maskWhere(ids.length, test);
  if (sizeOf(mask) !== 1) return mask.includes(1) ? [{ text, mask, exact }] : [];
  const id = ids[mask.indexOf(1)];
  return [{ text, id, detail: `sample ${id}`, exact }];
}

function byClass(samples, text) {
  return samples.columns.flatMap((column) => {
    const { title, classes, codes, text: textOf } = byColumn(column);
    if (!classes)
      return /^-?\d/.test(text)
        ? having(samples, `${title}: ${text}`, (row) => textOf(row) === text, 0.9)
        : [];
    return matching(classes, text)
      .slice(0, MOST_OF_A_KIND)
      .flatMap((code) =>
        having(
          samples,
          `${title}: ${classes[code]}`,
          (row) => codes[row] === code,
          0.45 * exactness(classes[code], text),
        ),
      );
  });
}

/** A `test(coloring, row)` with the name of its `color`, and its `column` unless it is about a feature. */
function readCondition({ columns, features: { names } }, text) {
  const [, name, sign, wanted] = text.match(/^(.+?)\s*([<>!=]=|[<>=])\s*(.+)$/) ?? [];
  if (!name) return null;
  const column = columns.find((each) => exactness(each.name, name));
  const feature = names[matching(names, name)[0]] ?? "";
  if (!column && (!exactness(feature, name) || Number.isNaN(Number(wanted)))) return null;
  function test({ text, codes, colors }, row) {
    const isMissing = codes[row] === colors.length - 1;
    return !isMissing && TESTS[sign](natural(text(row).toLowerCase(), wanted.toLowerCase()));
  }
  return { column, color: column ? `column:${column.name}` : featureColor(feature), test };
}

/** Such as `sex = female and collected < 2009-01-01`, or `CD3E > 0`. */
function byConditions(samples, text) {
  const conditions = text.split(AND).map((part) => readCondition(samples, part));
  if (!conditions.every(Boolean)) return [];
  const holds = (colorings) => (row) => conditions.every(({ test }, i) => test(colorings[i], row));
  if (conditions.every(({ column }) => column))
    return having(samples, text, holds(conditions.map(({ column }) => byColumn(column))), 0.9);
  // A feature's values may have to be unpacked or fetched, so its samples are only found when it is chosen.
  async function findMask() {
    const colorings = await Promise.all(conditions.map(({ color }) => sharedColoring(color, samples)));
    return maskWhere(samples.ids.length, holds(colorings));
  }
  return [{ text, detail: "by feature", findMask, exact: 0.9 }];
}
