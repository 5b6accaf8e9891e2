// One hero, in one hand. Whatever happens changes the state, and the page is drawn from that.

import { byId } from "./dom.js";
import { follow } from "./link.js";
import { drawBelongings } from "./phone/belongings.js";
import { drawCall } from "./phone/call.js";
import { drawChecks } from "./phone/checks.js";
import { drawHero } from "./phone/hero.js";
import { drawJoining } from "./phone/joining.js";
import { drawPicker } from "./phone/picker.js";
import { change, drawWith, ownHero, state } from "./phone/state.js";
import { tell } from "./phone/taps.js";
import { whenUnpressed, watchButtons } from "./phone/thumb.js";
import { drawTray, trayAfter } from "./phone/tray.js";

const ALERT_MS = 12000; // The player may not have been looking.

function draw() {
  const hero = ownHero();
  byId("link").textContent = state.trouble ? state.trouble + (state.waiting ? " Your tap is waiting, and will count once." : "") : "";
  byId("notice").textContent = state.notice?.words ?? "";
  byId("notice").classList.toggle("refused", Boolean(state.notice?.isBad));
  if (!state.table) return;
  byId("hero").hidden = !hero;
  drawJoining(hero);
  drawPicker(hero);
  drawTray(hero); // First, since it may set dice falling.
  if (hero) for (const drawPart of [drawHero, drawCall, drawChecks, drawBelongings]) drawPart(hero);
  watchButtons();
}

drawWith(() => whenUnpressed(draw));
byId("notice").addEventListener("click", () => change({ notice: null }));
follow(
  (table, changes) => {
    const before = ownHero();
    state.table = table;
    change(trayAfter(before, ownHero(), changes));
    const alerts = changes.flatMap((item) => item.alerts).filter((alert) => before && alert.name === ownHero()?.name);
    if (alerts.length) tell({ words: alerts.slice(-3).map((alert) => alert.words).join("\n"), isBad: alerts.some((alert) => alert.is_bad) }, ALERT_MS);
  },
  (trouble) => change({ trouble }),
);
