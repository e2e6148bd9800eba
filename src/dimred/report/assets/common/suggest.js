// A search box with a list of suggestions, for mouse, touch and keyboard.

import { element } from "./dom.js";

let boxes = 0;

/**
 * `search(text)` gives the suggestions, each with a `text`, perhaps a `detail`, and a `choose` function
 * unless it only informs. Enter chooses the first.
 */
export function suggest(input, search) {
  const list = element("ul", { id: `suggestions-${boxes++}`, className: "suggestions", role: "listbox" });
  let [found, active] = [[], 0];

  function show(suggestions, position = 0) {
    [found, active] = [suggestions, position];
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function option(suggestion, i) {
    const { text, detail, choose } = suggestion;
    const flags = { "aria-selected": i === active, "aria-disabled": !choose };
    return element(
      "li",
      { id: `${list.id}-${i}`, role: "option", onclick: () => take(suggestion), ...flags },
      text,
      detail && element("small", {}, detail),
    );
  }

  function take(suggestion) {
    if (!suggestion?.choose) return;
    show([]);
    suggestion.choose();
  }

  const update = () => show(search(input.value.trim()));
  input.after(list);
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-controls", list.id);
  input.autocomplete = "off";
  input.oninput = input.onclick = update;
  input.onfocus = () => input.select(); // so that typing starts a new search
  input.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // the input keeps the focus
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") show([]);
    else if (event.key === "Enter") {
      if (list.hidden) update();
      take(found[active]);
    } else if (step) {
      event.preventDefault();
      if (list.hidden) update();
      else show(found, (active + step + found.length) % found.length);
    }
  };
  show([]);
}

/** The positions of the names that contain `text`: an exact match first, then those that start with it. */
export function matching(names, text) {
  const [wanted, ranks] = [text.toLowerCase(), [[], [], [], []]];
  names.forEach((name, i) => {
    const at = name.toLowerCase().indexOf(wanted);
    if (at >= 0) ranks[name === text ? 0 : name.length === text.length ? 1 : at === 0 ? 2 : 3].push(i);
  });
  return ranks.flat();
}
