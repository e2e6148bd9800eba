// Marker shapes: polygons of about the area of the unit circle.

const regular = (corners, radius, turn = 0) =>
  Array.from({ length: corners }, (_, i) => {
    const [angle, reach] = [turn + (2 * Math.PI * i) / corners, radius(i)];
    return [reach * Math.sin(angle), -reach * Math.cos(angle)];
  });

const cross = (turn) =>
  [0, 1, 2, 3].flatMap((arm) => {
    const [sin, cos] = [Math.sin(turn + (arm * Math.PI) / 2), Math.cos(turn + (arm * Math.PI) / 2)];
    const corners = [
      [0.38, -0.38],
      [1.3, -0.38],
      [1.3, 0.38],
    ];
    return corners.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
  });

export const SHAPES = [
  regular(20, () => 1),
  regular(3, () => 1.5),
  regular(4, () => 1.25, Math.PI / 4),
  cross(0),
  regular(4, () => 1.3),
  regular(3, () => 1.5, Math.PI),
  cross(Math.PI / 4),
  regular(10, (i) => (i % 2 ? 0.65 : 1.5)),
];
export const SHAPE_REACH = 1.5;

/** Whether a point lies in a polygon: a ray from it crosses the outline an odd number of times. */
export function inside(polygon, x, y) {
  let odd = false;
  for (let i = 0, j = polygon.length - 1; i < polygon.length; j = i++) {
    const a = polygon[i];
    const b = polygon[j];
    if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) odd = !odd;
  }
  return odd;
}

export function trace(pen, corners) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
}
