// Brief announcements of a scene, a round, a turn, a clock's tick or an undo.
// They cover the header only, so they never hide or delay a roll.

import { byId, element, sleep } from "../dom.js";
import { sounds } from "./sound.js";

const MOMENT_MS = 1800;
const MAX_SHOWN = 3;

// Returns at once. Moments that arrive together share the band.
export function playMoment({ kind, words }) {
  const band = byId("announcements");
  const node = element("b", { class: `announcement is-${kind}` }, element("span", {}, words));
  if (kind === "turn") band.querySelector(".is-turn")?.remove();
  band.append(node);
  if (band.children.length > MAX_SHOWN) band.firstChild.remove();
  sounds.whoosh();
  sleep(MOMENT_MS).then(() => node.remove());
}
