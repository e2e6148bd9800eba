// <dimred-map>: one map in one, two or three dimensions, for the report and the explorer.
//
// It announces what the reader does by calling `onhover(row)`, `onpick(row)`, `onenclose(mask, how)` and
// `onlook(camera)`, and asks `describe(row)` for a tooltip. With the attribute `still` it is only a picture.

import { maskWhere } from "../common/arrays.js";
import { button, element } from "../common/dom.js";
import { hideTooltip, showTooltip } from "../common/tooltip.js";
import { HOME, zoomed } from "./camera.js";
import { drawScene } from "./draw.js";
import { listen } from "./gestures.js";
import { savePicture } from "./picture.js";
import { inside, trace } from "./shapes.js";
import { LIGHT, darkScreen, screenTheme } from "./theme.js";

/** About the room that a map has on paper, so that its text is not shrunk. Hidden maps are printed too. */
const PRINT_SIZE = [300, 250];
const PRINT_DENSITY = 3;
const touchScreen = matchMedia("(pointer: coarse)");

export class DimredMap extends HTMLElement {
  camera = HOME;
  /** "select" or "move" once the reader has chosen. Until then a finger scrolls the page. */
  tool = null;

  connectedCallback() {
    this.canvas = element("canvas", { role: "img" });
    this.lasso = element("canvas", { className: "lasso" });
    const sheet = element("div", { className: "sheet" }, this.canvas, this.lasso);
    this.append(sheet);
    if (!this.hasAttribute("still")) {
      this.prepend(this.toolbar());
      this.canvas.tabIndex = 0;
      listen(this.canvas, this);
    }
    new ResizeObserver(() => sheet.clientWidth && this.draw()).observe(sheet);
    darkScreen.addEventListener("change", () => this.draw());
    addEventListener("beforeprint", () => this.draw(LIGHT, PRINT_DENSITY, PRINT_SIZE));
    addEventListener("afterprint", () => this.draw());
  }

  toolbar() {
    const take = (tool) => () => {
      this.tool = this.tool === tool ? null : tool;
      this.showTool();
    };
    this.tools = {
      select: button("Select", take("select"), { title: "Draw around points. Shift adds and Alt removes." }),
      move: button("Move", take("move"), { title: "Drag the map, and scroll or pinch to zoom." }),
    };
    return element(
      "div",
      { className: "tools", role: "group", "aria-label": "Map tools" },
      Object.values(this.tools),
      button("+", () => this.zoom(1), { "aria-label": "Zoom in" }),
      button("−", () => this.zoom(-1), { "aria-label": "Zoom out" }),
      button("Reset", () => this.look(HOME)),
      button("Save picture", () => this.scene && savePicture(this.scene, this.camera)),
    );
  }

  get dimensions() {
    return this.scene.axes.length;
  }

  toolFor(pointerType) {
    return this.tool ?? (pointerType === "touch" ? null : this.dimensions === 3 ? "move" : "select");
  }

  showTool() {
    if (!this.tools || !this.scene) return;
    const current = this.toolFor(touchScreen.matches ? "touch" : "mouse");
    for (const [tool, control] of Object.entries(this.tools))
      control.setAttribute("aria-pressed", tool === current);
    this.tools.move.textContent = this.dimensions === 3 ? "Turn" : "Move";
    this.canvas.style.touchAction = this.tool ? "none" : "";
    this.canvas.style.cursor = current === "move" ? "grab" : "crosshair";
  }

  /** See draw.js for what a scene holds. It also has the `name` of its run, and a `caption`. */
  show(scene, camera = HOME) {
    if (scene.axes.length !== this.scene?.axes.length) this.tool = null;
    Object.assign(this, { scene, camera });
    this.canvas.setAttribute("aria-label", `Map of ${scene.name}`);
    this.showTool();
    this.draw();
  }

  draw(theme = screenTheme(), density = devicePixelRatio, size = null) {
    if (!this.scene) return;
    this.point(-1);
    const { clientWidth, clientHeight } = this.canvas.parentNode;
    const [width, height] =
      size ?? (Math.min(clientWidth, clientHeight) > 80 ? [clientWidth, clientHeight] : PRINT_SIZE);
    Object.assign(this.canvas, { width: Math.round(width * density), height: Math.round(height * density) });
    this.style.cssText = `--drawn-width: ${width}px; --drawn-height: ${height}px`;
    this.drawn = drawScene(this.canvas.getContext("2d"), this.scene, this.camera, {
      width,
      height,
      density,
      theme,
    });
  }

  look(camera) {
    this.camera = camera;
    cancelAnimationFrame(this.nextFrame);
    this.nextFrame = requestAnimationFrame(() => this.draw());
    this.onlook?.(camera);
  }

  zoom(steps) {
    if (this.drawn) this.look(zoomed(this.camera, this.drawn.frame, 1.5 ** steps));
  }

  hover(place, event) {
    const row = place && this.drawn ? this.drawn.raster.pointAt(...place, 6) : -1;
    if (row < 0) hideTooltip();
    else showTooltip(event.clientX, event.clientY, ...this.describe(row));
    this.onhover(row);
  }

  /** Put a ring around one point, or around none for -1. */
  point(row) {
    if (!this.drawn || row === this.pointed) return;
    const [pen, { x, y }] = [this.overlay(row), this.drawn.places];
    if (row < 0) return;
    Object.assign(pen, { strokeStyle: screenTheme().ink, lineWidth: 1.5 });
    pen.arc(x[row], y[row], 8, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** A pen for the emptied sheet above the map, on which drawing costs nothing however many points lie below. */
  overlay(pointed = -1) {
    const [{ width, height }, pen] = [this.canvas, this.lasso.getContext("2d")];
    Object.assign(this.lasso, { width, height });
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.pointed = pointed;
    return pen;
  }

  pick(place, reach) {
    const row = this.drawn.raster.pointAt(...place, reach);
    if (row >= 0) this.onpick(row);
  }

  outline(path) {
    const pen = Object.assign(this.overlay(), { fillStyle: "#3d8bd422", strokeStyle: "#3d8bd4" });
    trace(pen, path);
    pen.fill("evenodd");
    pen.stroke();
  }

  /** Points outside the frame are not seen, so they are never selected. */
  enclose(path, how) {
    const [{ x, y }, { left, top, width, height }] = [this.drawn.places, this.drawn.frame];
    const isSeen = (i) => x[i] >= left && x[i] <= left + width && y[i] >= top && y[i] <= top + height;
    const mask = maskWhere(x.length, (i) => isSeen(i) && inside(path, x[i], y[i]));
    if (mask.includes(1)) this.onenclose(mask, how);
  }
}

customElements.define("dimred-map", DimredMap);
