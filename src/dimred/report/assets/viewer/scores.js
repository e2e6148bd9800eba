// The few scores below a map.

import { element } from "../common/dom.js";
import { term } from "../common/tooltip.js";

/** Each score has a `title`, a `value` and a `meaning`. */
export function scoreLine(scores, badges = []) {
  return element(
    "div",
    { className: "scores" },
    badges.map((text) => element("span", { className: "badge" }, text)),
    scores.map(({ title, value, meaning }) =>
      element("span", {}, term(title, meaning), " ", element("b", {}, value)),
    ),
  );
}
