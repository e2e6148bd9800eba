// Taking things out of the page.

import { element } from "./dom.js";

export function download(name, blob) {
  const link = element("a", {
    href: URL.createObjectURL(blob),
    download: name.replace(/[^\p{L}\p{N}.-]+/gu, "_"),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Copy text, and say beside the button how it went. If the browser refuses, offer the text to copy by hand. */
export async function copy(button, text) {
  const outcome = element("span", { className: "outcome", role: "status" });
  button.parentNode.querySelector(".outcome")?.remove();
  button.parentNode.append(outcome);
  try {
    await navigator.clipboard.writeText(text);
    outcome.append("Copied.");
    outcome.classList.add("passing");
  } catch {
    const box = element("textarea", { value: text, readOnly: true, "aria-label": "Text to copy" });
    outcome.append("The browser does not allow this page to copy. Copy the text from here:", box);
    box.focus();
    box.select();
  }
}
