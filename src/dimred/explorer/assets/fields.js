// The controls of a method's parameters. Each keeps its text in the address, as `set.<name>`.

import { all, element, note, refill } from "../../report/assets/common/dom.js";
import { state } from "../../report/assets/common/state.js";
import { short } from "../../report/assets/common/text.js";

const UNFOLDED = 5;
const SLIDER_STEPS = 200;
const WIDE_ENDS = [1e-3, 1e3]; // until there is a value for the slider to lie around
const TYPING_MS = 400;
const SLIDING_MS = 60;

const keyOf = (name) => `set.${name}`;

/** The changes to the address that put all parameters but `k` back to their defaults. */
export const defaults = () =>
  Object.fromEntries(
    state
      .keys()
      .filter((key) => key.startsWith("set.") && key !== "set.k")
      .map((key) => [key, null]),
  );

class Field {
  constructor(control) {
    const { name, meaning, choices, slider } = control;
    const id = `set-${name}`;
    Object.assign(this, { control, ends: slider?.ends, chosen: null });
    this.input = choices
      ? element(
          "select",
          { id },
          new Option("", ""),
          choices.map((choice) => new Option(choice)),
        )
      : element("input", { id, type: "text", autocomplete: "off", spellcheck: false });
    this.input.onchange = () => this.commit();
    if (!choices) this.input.oninput = () => this.commitSoon(TYPING_MS);
    this.slider =
      slider && element("input", { type: "range", max: SLIDER_STEPS, "aria-label": `Slider for ${name}` });
    if (slider) this.slider.oninput = () => this.slide();
    this.root = element(
      "div",
      { className: "field", "data-field": name },
      element("label", { htmlFor: id }, name),
      element("div", { className: "inputs" }, this.slider, this.input),
      element("p", { className: "error", role: "alert" }),
      note(meaning),
    );
  }

  get text() {
    const [text, { choices }] = [state.get(keyOf(this.control.name)) ?? "", this.control];
    return !choices || choices.includes(text) ? text : "";
  }

  /** Back undoes all the changes to one field at once, not each letter or each step of its slider. */
  commit() {
    clearTimeout(this.pending);
    this.pending = null;
    const key = keyOf(this.control.name);
    state.set({ [key]: this.input.value.trim() }, key);
  }

  commitSoon(milliseconds) {
    clearTimeout(this.pending);
    this.pending = setTimeout(() => this.commit(), milliseconds);
  }

  /** Positions along the slider are even steps in this. */
  measure(value) {
    return this.control.slider.logarithmic ? Math.log(value) : value;
  }

  get span() {
    return (this.ends ?? WIDE_ENDS).map((end) => this.measure(end));
  }

  slide() {
    const [low, high] = this.span;
    const along = low + ((high - low) * this.slider.value) / SLIDER_STEPS;
    const value = this.control.slider.logarithmic ? Math.exp(along) : along;
    this.input.value = this.control.slider.whole ? Math.round(value) : short(value);
    this.commitSoon(SLIDING_MS);
  }

  update() {
    const { control, input, slider, chosen } = this;
    if (!this.pending && input.value.trim() !== this.text) input.value = this.text;
    const usual = typeof chosen === "number" ? short(chosen) : (chosen ?? control.default);
    const label = usual ? `${usual} (default)` : "default";
    if (control.choices) input.options[0].text = label;
    else input.placeholder = label;
    if (!slider) return;
    const value = Number(input.value || usual || NaN);
    if (value > 0 && document.activeElement !== slider)
      this.ends ??= [value / control.slider.reach, value * control.slider.reach];
    if (document.activeElement === slider) return;
    const [low, high] = this.span;
    slider.value = SLIDER_STEPS * (value >= 0 ? (this.measure(value) - low) / (high - low) : 0.5);
  }
}

/** The fields of one method on one data set. */
export class Fields {
  constructor(parent, controls) {
    this.fields = controls.map((control) => new Field(control));
    const isFirst = ({ control }, i) => i < UNFOLDED || control.name === "seed";
    const [first, more] = [this.fields.filter(isFirst), this.fields.filter((field, i) => !isFirst(field, i))];
    const roots = (fields) => fields.map(({ root }) => root);
    const open = more.some((field) => field.text);
    refill(
      parent,
      roots(first),
      more.length && element("details", { open }, element("summary", {}, "More parameters"), roots(more)),
    );
  }

  /** Show the fields that apply, given the others, and return the texts of those that are filled in. */
  update() {
    const current = Object.fromEntries(
      this.fields.map(({ control, text }) => [control.name, text || control.default]),
    );
    for (const field of this.fields) {
      field.root.hidden = Object.entries(field.control.when).some(([name, value]) => current[name] !== value);
      field.update();
    }
    const given = this.fields.filter(({ root, text }) => text && !root.hidden);
    return Object.fromEntries(given.map(({ control, text }) => [control.name, text]));
  }

  /** `chosen` has the values that the method chose itself, by parameter. */
  showChosen(chosen) {
    for (const field of this.fields) if (!field.text) field.chosen = chosen[field.control.name] ?? null;
    this.update();
  }

  /** The parameter that a message is about: the first that it names, and by preference one that was set. */
  blame(message) {
    const words = message.split(/[^\w]+/).map((word) => word.toLowerCase());
    const shown = this.fields.filter(({ root }) => !root.hidden);
    const named = words.flatMap((word) => shown.filter(({ control }) => control.name === word));
    return (named.find((field) => field.text) ?? named[0])?.control.name;
  }
}

/** Put a message below the field `name`, and clear all others. */
export function showError(name, message) {
  for (const field of all(".field")) {
    const isWrong = field.dataset.field === name;
    field.querySelector(".error").textContent = isWrong ? message : "";
    field.querySelector("select, [type=text]").setAttribute("aria-invalid", isWrong);
    if (!isWrong) continue;
    field.closest("details")?.setAttribute("open", "");
    if (!document.activeElement.closest(".field")) field.scrollIntoView({ block: "nearest" });
  }
}
