// Building the page. Users' text only ever becomes text nodes and attribute values, never markup.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** A new element. Names with a hyphen, and `role`, are attributes; the others are properties. */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const note = (...children) => element("p", { className: "note" }, children);

export const button = (text, onclick, properties = {}) =>
  element("button", { type: "button", onclick, "data-key": text, ...properties }, text);

/** A labelled menu. `options` are texts, or pairs of a value and its text. */
export function menu(title, options, chosen, choose) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const select = element(
    "select",
    { "aria-label": title, "data-key": title, onchange: () => choose(select.value) },
    pairs.map(([value, text]) => new Option(text, value, false, value === chosen)),
  );
  return element("label", {}, element("span", {}, title), select);
}

/** Replace an element's children. The keyboard focus moves to the new child with the same `data-key`. */
export function refill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (!focused) return;
  const twin = all("[data-key]", parent).find((node) => node.dataset.key === focused.dataset.key);
  if (!twin) parent.tabIndex = -1;
  (twin ?? parent).focus({ preventScroll: true });
}
