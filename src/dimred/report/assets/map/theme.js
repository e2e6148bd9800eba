// The colours of a map on a light and on a dark page. Print and saved pictures are always light.

export const toRgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
export const toHex = (rgb) =>
  `#${rgb.map((part) => Math.round(part).toString(16).padStart(2, "0")).join("")}`;
export const mix = (from, to, share) => from.map((part, i) => part + share * (to[i] - part));

export const MISSING = "#c8c8c8";
const DARKEST = 85;

/** Lighten a colour that would vanish on a dark page, and dim the grey of missing values. */
function onDark(hex) {
  if (hex === MISSING) return "#4a515b";
  const [red, green, blue] = toRgb(hex);
  const brightness = 0.3 * red + 0.59 * green + 0.11 * blue;
  const lift = brightness < DARKEST ? (DARKEST - brightness) / (255 - brightness) : 0;
  const isBlack = Math.max(red, green, blue) < 50;
  return isBlack ? "#e8e8e8" : toHex(mix([red, green, blue], [255, 255, 255], lift));
}

export const LIGHT = {
  paper: "#ffffff",
  ink: "#1c2430",
  soft: "#5a6472",
  kept: "#e0007b",
  adapt: (hex) => hex,
};
export const DARK = { paper: "#14181e", ink: "#f2f4f7", soft: "#a3adba", kept: "#ff5cb0", adapt: onDark };

export const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");
export const screenTheme = () => (darkScreen.matches ? DARK : LIGHT);
export const FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, Arial, sans-serif";
