// Entry point of the stage. Plays the queued changes in order, then draws the current panel.

import { byId, sleep } from "./dom.js";
import { pollUpdates } from "./api-client.js";
import { fitPanel, showPanel } from "./stage/main-panel.js";
import { playMoment } from "./stage/moments.js";
import { createQueue } from "./stage/queue.js";
import { drawStatusBars } from "./stage/status-bars.js";

const VERDICT_MS = 1150;
const GROUP_VERDICT_MS = 2200;

const queue = createQueue();
let table;
let drawnPanel; // The panel on screen, as JSON.
let isPlaying = false;

const isUndone = (change) => table.feed.some((each) => each.id === change.id && each.undone);
// Browsers throttle a hidden page's timers, so only a group's verdict is played there.
const isWanted = (step) => !isUndone(step) && (step.isVerdict || !document.hidden);

async function playQueue() {
  isPlaying = true;
  try {
    for (let step; (step = queue.take(isWanted)); ) {
      // The longer the queue, the shorter the animation.
      const pace = () => (isUndone(step) ? 0 : ([1, 0.3, 0.15][queue.length()] ?? 0));
      await draw(step.showing, document.hidden ? undefined : pace, step.falling);
      if (!queue.length()) drawStatusBars(table.stage); // Drawing them earlier would reveal the queued results.
      fitPanel();
      if (!isUndone(step)) await sleep(step.isVerdict ? GROUP_VERDICT_MS : VERDICT_MS);
    }
    drawStatusBars(table.stage);
    if (drawnPanel !== JSON.stringify(table.stage.showing)) draw(table.stage.showing);
    fitPanel();
  } finally {
    isPlaying = false;
  }
}

function draw(showing, pace, falling) {
  drawnPanel = JSON.stringify(showing);
  return showPanel(showing, table.stage.heroes, pace, falling);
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
    queue.add(changes);
    const isInPanel = ({ words }) => table.stage.showing.banners?.some((banner) => banner.words === words);
    for (const change of changes) if (!change.wasMissed) change.moments.filter((each) => !isInPanel(each)).forEach(playMoment);
    if (!isPlaying) playQueue();
  },
  (errorMessage) => (byId("link").textContent = errorMessage ?? ""),
  { evenIfHidden: true }, // A covered window counts as hidden, though a call may be sharing it.
);
