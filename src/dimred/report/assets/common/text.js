// Numbers and names as text.

const collator = new Intl.Collator("en", { numeric: true });

/** An order in which 9 comes before 10, and "c9" before "c10". */
export const natural = (a, b) => (Number.isNaN(a - b) ? collator.compare(a, b) : a - b);

export const count = (n) => n.toLocaleString("en");
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** Three significant digits, but never fewer than those before the decimal point. */
export const short = (value) =>
  String(Math.abs(value) >= 100 && Math.abs(value) < 1e15 ? Math.round(value) : Number(value.toPrecision(3)));

/** A value that is only known to within `step`, without the digits that mean nothing. */
export function toStep(value, step) {
  const unit = 10 ** Math.ceil(Math.log10(step));
  return String(Number((Math.round(value / unit) * unit).toPrecision(12)));
}

/** From days since 1970 to ISO form, with the time of day unless it is midnight. */
export const dateText = (days) =>
  new Date(Math.round(days * 86400) * 1000)
    .toISOString()
    .slice(0, 19)
    .replace("T", " ")
    .replace(" 00:00:00", "");
