// The player's page. Events update the state, and the page is drawn from it.

import { byId } from "./dom.js";
import { pollUpdates } from "./api-client.js";
import { drawInventory } from "./phone/inventory.js";
import { drawCalledRoll } from "./phone/called-roll.js";
import { drawChecks } from "./phone/roll-buttons.js";
import { drawHeroStatus } from "./phone/hero-status.js";
import { drawJoinForm } from "./phone/join-form.js";
import { drawHeroPicker } from "./phone/hero-picker.js";
import { setState, setRenderer, selectedHero, state } from "./phone/state.js";
import { showNotice } from "./phone/send-action.js";
import { deferWhilePressed, updateButtonGuards } from "./phone/button-guard.js";
import { drawMoment, requestsOf } from "./phone/moment.js";
import { drawTabs } from "./phone/tabs.js";
import { drawTray } from "./phone/tray.js";
import { trayStateAfterUpdate } from "./phone/tray-updates.js";

const ALERT_MS = 12000; // The player may not have been looking.
const RESULT_TRAYS = ["roll", "dice", "helped", "result"];

function draw() {
  const hero = selectedHero();
  byId("link").textContent = state.errorMessage ? state.errorMessage + (state.waiting ? " Your tap is waiting, and will count once." : "") : "";
  byId("notice").textContent = state.notice?.words ?? "";
  byId("notice").classList.toggle("refused", Boolean(state.notice?.isBad));
  byId("scene").hidden = Boolean(state.notice) || !hero;
  if (!state.table) return;
  for (const id of ["hero", "status", "tabs"]) byId(id).hidden = !hero;
  drawTabs(hero);
  drawJoinForm(hero);
  drawHeroPicker(hero);
  drawTray(hero); // First, because it may start the dice animation, which the other parts wait for.
  if (hero) for (const drawPart of [drawHeroStatus, drawCalledRoll, drawMoment, drawChecks, drawInventory]) drawPart(hero);
  updateButtonGuards();
}

// Brings a new request into sight. That, a new turn, a fall or a rest closes an old result.
function stateForNewRequest(before, hero, changes) {
  const isAsked = requestsOf(hero).some((request) => !requestsOf(before).includes(request));
  const hasMovedOn = hero?.health.is_down > before?.health.is_down || changes.some((item) => item.text && ["next", "rest"].includes(item.command));
  if (isAsked) scrollTo(0, 0);
  const isOld = (hasMovedOn || (isAsked && !state.pending)) && !state.isAnimating && RESULT_TRAYS.includes(state.tray?.kind);
  return { ...(isAsked && { tab: "roll" }), ...(isOld && { tray: null }) };
}

// The tray may grow until it reaches the header.
new ResizeObserver(() => document.body.style.setProperty("--header-height", `${byId("top").offsetHeight}px`)).observe(byId("top"));
setRenderer(() => deferWhilePressed(draw));
byId("notice").addEventListener("click", () => setState({ notice: null }));
pollUpdates(
  (table, changes) => {
    const before = selectedHero();
    state.table = table;
    const hero = selectedHero();
    const mayBeStale = (hero && !before) || changes.some((item) => item.command === "undo");
    if (mayBeStale && !table.feed.some((item) => item.id === state.notice?.id && !item.undone)) state.notice = null;
    const { notice, ...tray } = trayStateAfterUpdate(before, hero, changes);
    setState({ ...stateForNewRequest(before, hero, changes), ...tray });
    if (notice) showNotice(notice, ALERT_MS);
    const alerts = changes.flatMap(({ id, alerts }) => alerts.map((alert) => ({ ...alert, id }))).filter((alert) => before && alert.name === hero?.name);
    if (alerts.length) showNotice({ id: alerts[alerts.length - 1].id, words: alerts.slice(-2).map((alert) => alert.words).join("\n"), isBad: alerts.some((alert) => alert.is_bad) }, ALERT_MS);
  },
  (errorMessage) => setState({ errorMessage }),
);
