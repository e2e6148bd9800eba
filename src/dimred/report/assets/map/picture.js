// A map as a PNG file that stands alone: with the name of its run, and its whole key.

import { element } from "../common/dom.js";
import { download } from "../common/output.js";
import { drawScene } from "./draw.js";
import { keyOf } from "./key.js";
import { SHAPES, trace } from "./shapes.js";
import { FONT, LIGHT } from "./theme.js";

const [WIDTH, MAP_HEIGHT, MARGIN, LINE, DENSITY] = [720, 600, 16, 20, 3];
const [SWATCH, RAMP] = [16, 160];

/** Lays things out from left to right in lines. Each is painted later, once the height is known. */
class Flow {
  x = MARGIN;
  y = MARGIN;
  steps = [];
  ruler = element("canvas").getContext("2d");

  add(width, paint) {
    if (this.x > MARGIN && this.x + width > WIDTH - MARGIN) this.newLine();
    const [x, y] = [this.x, this.y + LINE / 2];
    this.steps.push((pen) => paint(pen, x, y));
    this.x += width;
  }

  newLine() {
    if (this.x > MARGIN) [this.x, this.y] = [MARGIN, this.y + LINE];
  }

  /** Text, after a marker if `entry` has a colour. */
  text(text, style, gap, entry = {}) {
    const [font, indent] = [`${style} ${FONT}`, entry.color ? SWATCH : 0];
    this.ruler.font = font;
    const width = Math.min(this.ruler.measureText(text).width, WIDTH - 2 * MARGIN - indent);
    this.add(indent + width + gap, (pen, x, y) => {
      if (entry.color) {
        pen.fillStyle = entry.color;
        trace(
          pen,
          SHAPES[entry.shape ?? 0].map(([u, v]) => [x + 6 + 5 * u, y + 5 * v]),
        );
        pen.fill();
      }
      Object.assign(pen, { font, fillStyle: LIGHT.ink, textBaseline: "middle" });
      pen.fillText(text, x + indent, y, width);
    });
  }

  paragraph(text, style) {
    for (const word of text.split(" ")) this.text(`${word} `, style, 0);
    this.newLine();
  }

  ramp(colors) {
    this.add(RAMP + 6, (pen, x, y) =>
      colors.forEach((color, i) => {
        pen.fillStyle = color;
        pen.fillRect(x + (RAMP * i) / colors.length, y - 5, RAMP / colors.length + 0.5, 10);
      }),
    );
  }
}

export function savePicture(scene, camera) {
  const size = { width: WIDTH - 2 * MARGIN, height: MAP_HEIGHT, density: DENSITY, theme: LIGHT };
  const map = element("canvas", { width: size.width * DENSITY, height: size.height * DENSITY });
  drawScene(map.getContext("2d"), scene, camera, size);

  const flow = new Flow();
  flow.paragraph(scene.name, "600 15px");
  flow.add(size.width, (pen, x, y) => pen.drawImage(map, x, y, size.width, size.height));
  flow.y += MAP_HEIGHT;
  flow.newLine();
  for (const { title, ramp, ends, entries } of keyOf(scene)) {
    flow.text(title, "600 13px", 12);
    if (ramp) {
      flow.text(ends[0], "13px", 6);
      flow.ramp(ramp);
      flow.text(ends[1], "13px", 14);
    }
    for (const entry of entries) flow.text(entry.text, "13px", 14, entry);
    flow.newLine();
  }
  flow.paragraph(scene.caption, "12px");

  const canvas = element("canvas", { width: WIDTH * DENSITY, height: (flow.y + MARGIN) * DENSITY });
  const pen = canvas.getContext("2d");
  pen.fillStyle = LIGHT.paper;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(DENSITY, DENSITY);
  for (const step of flow.steps) step(pen);
  canvas.toBlob((blob) => download(`${scene.name.slice(0, 120)}.png`, blob));
}
