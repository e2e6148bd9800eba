// Names on a map: of the samples where there are few, and else of the classes.

import { anchorsOf } from "./anchors.js";
import { label } from "./axes.js";
import { trace } from "./shapes.js";
import { FONT, mix, toHex, toRgb } from "./theme.js";

const MOST_NAMED = 30;
/** Where the names of the classes would take more of a small map than this, the key alone has them. */
const MOST_COVERED = 0.13;
const HALF_LINE = 7;
/** Pixels that a name moves rather than cover points with all of its area. */
const REACH = 130;
const SIDES = [0, 4, 6, 2, 7, 5, 1, 3].map((eighth) => (eighth * Math.PI) / 4);

/** The most important first. */
function namesOf(scene) {
  const { ids, focus, labelled, selected, front } = scene;
  const few = ids.length <= MOST_NAMED;
  const rows = new Set([...(focus ? [focus.row] : []), ...(labelled && few ? ids.keys() : [])]);
  const classes = labelled && !few && !focus ? anchorsOf(scene) : [];
  const isBright = ({ row }) => !(selected || front) || selected?.[row] || front?.[row];
  return [...Array.from(rows, (row) => ({ row, text: ids[row] })), ...classes.filter(isBright)];
}

/** Boxes for a text, whose `near` edge or corner lies at each of these distances from a place. */
function boxesAround([x, y], halfWidth, distances) {
  const box = (distance, cos, sin) => ({
    x: x + distance * cos + halfWidth * Math.round(cos),
    y: y + distance * sin + HALF_LINE * Math.round(sin),
    halfWidth,
    distance,
    near: [x + distance * cos, y + distance * sin],
  });
  return distances.flatMap((distance) =>
    distance ? SIDES.map((angle) => box(distance, Math.cos(angle), Math.sin(angle))) : box(0, 0, 0),
  );
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth + 3 && Math.abs(a.y - b.y) < 2 * HALF_LINE;

const isInFrame = ({ x, y }, { left, top, width, height }, halfWidth, halfHeight) =>
  Math.abs(x - left - width / 2) + halfWidth < width / 2 &&
  Math.abs(y - top - height / 2) + halfHeight < height / 2;

/** Each name takes the nearby place where it hides the fewest points, and no other name. */
export function drawNames(pen, scene, { places, raster, frame }, theme) {
  const taken = [];
  const cost = ({ x, y, halfWidth, distance }) =>
    raster.coverOf(x - halfWidth, y - HALF_LINE, 2 * halfWidth, 2 * HALF_LINE) ** 0.4 + distance / REACH;
  const isSeen = ({ row }) => isInFrame({ x: places.x[row], y: places.y[row] }, frame, 0, 0);
  const names = namesOf(scene).filter(isSeen);
  const classArea =
    names.reduce((sum, { text, color }) => sum + (color ? pen.measureText(text).width : 0), 0) *
    2 *
    HALF_LINE;
  if (classArea > MOST_COVERED * frame.width * frame.height) return;
  pen.textAlign = "center";
  for (const { row, text, color } of names) {
    const place = [places.x[row], places.y[row]];
    pen.font = `${color ? 600 : 400} 12px ${FONT}`;
    const [best] = boxesAround(
      place,
      pen.measureText(text).width / 2,
      color ? [0, 7, 13, 20, 28, 38, 50, 65, 80] : [11, 22, 33, 44],
    )
      .filter(
        (box) =>
          isInFrame(box, frame, box.halfWidth, HALF_LINE) && !taken.some((other) => overlap(box, other)),
      )
      .map((box) => ({ ...box, cost: cost(box) }))
      .sort((a, b) => a.cost - b.cost);
    if (!best) continue;
    taken.push(best);
    const ink = color ? toHex(mix(toRgb(theme.adapt(color)), toRgb(theme.ink), 0.4)) : theme.ink;
    Object.assign(pen, { fillStyle: ink, strokeStyle: ink, lineWidth: 0.75 });
    if (best.distance > 15) {
      trace(pen, [place, best.near]);
      pen.stroke();
    }
    label(pen, text, best.x, best.y, theme);
  }
}
