// The colours of a map on a light and on a dark page. Print and saved pictures are always light.

export const toRgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
export const toHex = (rgb) =>
  `#${rgb.map((part) => Math.round(part).toString(16).padStart(2, "0")).join("")}`;
export const mix = (from, to, share) => from.map((part, i) => part + share * (to[i] - part));

export const MISSING = "#c8c8c8";
const DARKEST = 110;
export const SHADES = 64;

function rampThrough(...colors) {
  const stops = colors.map(toRgb);
  return Array.from({ length: SHADES }, (_, i) => {
    const along = (i / (SHADES - 1)) * (stops.length - 1);
    const stop = Math.min(Math.floor(along), stops.length - 2);
    return toHex(mix(stops[stop], stops[stop + 1], along - stop));
  });
}

export const VIRIDIS = rampThrough(
  ..."#440154 #472a7a #3d4e8a #2e6d8e #23898e #21a585 #46c06f #89d548 #d5e21a".split(" "),
);
/** For counts, most of which are 0 and should recede. */
export const FROM_ZERO = rampThrough("#d0d0d0", "#f59b56", "#d7301f", "#67000d");
const ON_DARK = new Map([
  [MISSING, "#4a515b"],
  ...rampThrough("#4a515b", "#c2503a", "#f59b56", "#fff0a8").map((dark, i) => [FROM_ZERO[i], dark]),
]);

/** Lighten a colour that would vanish on a dark page, and dim the greys that should recede. */
function onDark(hex) {
  if (ON_DARK.has(hex)) return ON_DARK.get(hex);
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
