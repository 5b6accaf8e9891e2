// Brief announcements of a scene, a round, a turn, a clock's tick or an undo.
// They cover the header only, so they never hide or delay a roll.

import { element, sleep } from "../dom.js";

const MOMENT_MS = 1600;
const MAX_SHOWN = 3;

// Returns at once. Moments that arrive together share the band.
export function playMoment({ kind, words }) {
  const band = document.getElementById("announcements");
  const node = element("b", { class: `announcement is-${kind}` }, element("span", {}, words));
  band.querySelector(".is-turn")?.remove();
  band.append(node);
  if (band.children.length > MAX_SHOWN) band.firstChild.remove();
  sleep(MOMENT_MS).then(() => node.remove());
}
