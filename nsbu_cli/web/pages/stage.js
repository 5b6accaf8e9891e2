// The table for a room to watch. The server says what is on stage, and what to play on the way there.

import { byId, pause } from "./dom.js";
import { follow } from "./link.js";
import { fit, present } from "./stage/presenting.js";
import { drawSurroundings } from "./stage/surroundings.js";

const VERDICT_MS = 1150;
const MOST_WAITING = 12;

let queue = [];
let table;
let onShow; // The showing that is drawn, as text.
let isPlaying = false;

const isTakenBack = (change) => table.feed.some((each) => each.id === change.id && each.undone);

async function play() {
  isPlaying = true;
  try {
    // A hidden page's timers are slowed, so it goes straight to the present.
    while (queue.length && !document.hidden) {
      const change = queue.shift();
      if (isTakenBack(change)) continue;
      // The more that wait, the less the dice tumble.
      await draw(change.showing, () => (isTakenBack(change) ? 0 : ([1, 0.3, 0.15][queue.length] ?? 0)));
      if (!queue.length) drawSurroundings(table.stage); // Or it would give away those that wait.
      fit();
      if (!isTakenBack(change)) await pause(VERDICT_MS);
    }
    queue = [];
    drawSurroundings(table.stage);
    if (onShow !== JSON.stringify(table.stage.showing)) draw(table.stage.showing);
    fit();
  } finally {
    isPlaying = false;
  }
}

function draw(showing, pace) {
  onShow = JSON.stringify(showing);
  return present(showing, table.stage.heroes, pace);
}

// Browsers allow this only over HTTPS, and on the computer that serves.
function stayAwake() {
  if (!document.hidden) navigator.wakeLock?.request("screen").catch(() => {});
}

addEventListener("resize", fit);
document.addEventListener("visibilitychange", stayAwake);
addEventListener("click", stayAwake);
stayAwake();
follow(
  (latest, changes) => {
    table = latest;
    queue = [...queue, ...changes.filter((change) => change.showing)].slice(-MOST_WAITING);
    if (!isPlaying) play();
  },
  (trouble) => (byId("link").textContent = trouble ?? ""),
  { evenIfHidden: true }, // A covered window counts as hidden, though a call may be sharing it.
);
