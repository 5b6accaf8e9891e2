// Entry point of the stage. Plays the queued changes in order, then draws the current panel.

import { byId, sleep } from "./dom.js";
import { pollUpdates } from "./api-client.js";
import { fitPanel, showPanel } from "./stage/main-panel.js";
import { drawStatusBars } from "./stage/status-bars.js";

const VERDICT_MS = 1150;
const MAX_QUEUED = 12;

let queue = [];
let table;
let drawnPanel; // The panel on screen, as JSON.
let isPlaying = false;

const isUndone = (change) => table.feed.some((each) => each.id === change.id && each.undone);

async function playQueue() {
  isPlaying = true;
  try {
    // Browsers throttle a hidden page's timers, so skip the queue there.
    while (queue.length && !document.hidden) {
      const change = queue.shift();
      if (isUndone(change)) continue;
      // The longer the queue, the shorter the animation.
      await draw(change.showing, () => (isUndone(change) ? 0 : ([1, 0.3, 0.15][queue.length] ?? 0)));
      if (!queue.length) drawStatusBars(table.stage); // Drawing them earlier would reveal the queued results.
      fitPanel();
      if (!isUndone(change)) await sleep(VERDICT_MS);
    }
    queue = [];
    drawStatusBars(table.stage);
    if (drawnPanel !== JSON.stringify(table.stage.showing)) draw(table.stage.showing);
    fitPanel();
  } finally {
    isPlaying = false;
  }
}

function draw(showing, pace) {
  drawnPanel = JSON.stringify(showing);
  return showPanel(showing, table.stage.heroes, pace);
}

// Browsers allow this only over HTTPS, and on the computer that serves.
function stayAwake() {
  if (!document.hidden) navigator.wakeLock?.request("screen").catch(() => {});
}

addEventListener("resize", fitPanel);
document.addEventListener("visibilitychange", stayAwake);
addEventListener("click", stayAwake);
stayAwake();
pollUpdates(
  (latest, changes) => {
    table = latest;
    queue = [...queue, ...changes.filter((change) => change.showing)].slice(-MAX_QUEUED);
    if (!isPlaying) playQueue();
  },
  (errorMessage) => (byId("link").textContent = errorMessage ?? ""),
  { evenIfHidden: true }, // A covered window counts as hidden, though a call may be sharing it.
);
