// The one tooltip of a page: for the point under the pointer, and for terms with a `data-meaning`.

import { element } from "./dom.js";

const GAP = 14;
const tooltip = document.body.appendChild(
  element("div", { className: "tooltip", role: "tooltip", hidden: true }),
);

export function showTooltip(x, y, ...content) {
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const place = (at, size, room) => `${Math.max(0, at + GAP + size < room ? at + GAP : at - GAP - size)}px`;
  tooltip.style.left = place(x, tooltip.offsetWidth, document.documentElement.clientWidth);
  tooltip.style.top = place(y, tooltip.offsetHeight, innerHeight);
}

export function hideTooltip() {
  tooltip.hidden = true;
}

/** A name that explains itself when it is pointed at, tapped or focused. */
export const term = (text, meaning) =>
  element("span", { tabIndex: 0, "data-meaning": meaning, "aria-description": meaning }, text);

function explain({ target }) {
  if (!target.dataset?.meaning) return;
  const { left, bottom } = target.getBoundingClientRect();
  showTooltip(left, bottom - GAP / 2, target.dataset.meaning);
}

for (const event of ["mouseover", "focusin"]) addEventListener(event, explain);
for (const event of ["mouseout", "focusout", "scroll"]) addEventListener(event, hideTooltip);
