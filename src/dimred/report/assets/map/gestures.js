// Mouse, touch and keyboard on a map. None of them ever clears a selection.

import { HOME, panned, turned, zoomed } from "./camera.js";

const TAP_DISTANCE = 5;
const KEY_STEP = 30;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Turns the events of `canvas` into calls on `map`, a `DimredMap`. */
export function listen(canvas, map) {
  const pointers = new Map();
  let [path, dragged] = [[], false];

  /** The browser shifts a canvas to whole pixels of the screen. */
  function placeOf({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    const snapped = (edge) => Math.round(edge * devicePixelRatio) / devicePixelRatio;
    return [clientX - snapped(left), clientY - snapped(top)];
  }

  function shift(dx, dy, { shiftKey }) {
    const turns = map.dimensions === 3 && !shiftKey;
    map.look(turns ? turned(map.camera, dx, dy) : panned(map.camera, map.drawn.frame, dx, dy));
  }

  function pinch(from, to, other) {
    const { frame } = map.drawn;
    const factor = distance(to, other) / distance(from, other);
    if (factor > 0 && Number.isFinite(factor)) map.look(zoomed(map.camera, frame, factor, other));
  }

  canvas.onpointerdown = (event) => {
    if (event.button || !map.drawn) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    [path, dragged] = pointers.size === 1 ? [[placeOf(event)], false] : [[], true];
  };

  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
    if (!from) return map.hover(to, event);
    dragged ||= distance(path[0], to) > TAP_DISTANCE;
    if (!dragged) return;
    map.hover(null);
    pointers.delete(event.pointerId);
    const [other] = pointers.values();
    pointers.set(event.pointerId, to);
    const tool = map.toolFor(event.pointerType);
    if (tool && other) pinch(from, to, other);
    else if (tool === "move") shift(to[0] - from[0], to[1] - from[1], event);
    else if (tool === "select" && path.length) map.outline((path = [...path, to]));
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    map.outline([]);
    if (event.type === "pointercancel") return;
    if (!dragged) map.pick(placeOf(event), event.pointerType === "touch" ? 16 : 6);
    else if (path.length > 2) map.enclose(path, event.shiftKey ? "add" : event.altKey ? "remove" : "replace");
  };

  canvas.onpointerleave = () => map.hover(null);

  // The wheel alone scrolls the page, unless the reader has taken up the tool for moving the map.
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!map.drawn || !(event.ctrlKey || event.metaKey || map.tool === "move")) return;
      event.preventDefault();
      const factor = Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120);
      map.look(zoomed(map.camera, map.drawn.frame, factor, placeOf(event)));
    },
    { passive: false },
  );

  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !map.drawn) return;
    if (event.key in ARROWS) shift(...ARROWS[event.key].map((step) => KEY_STEP * step), event);
    else if ("+=-".includes(event.key)) map.zoom(event.key === "-" ? -1 : 1);
    else if (event.key === "0") map.look(HOME);
    else return;
    event.preventDefault();
  };
}
