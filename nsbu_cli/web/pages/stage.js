// The table for a room to watch. Rolls are played one after another, so that each is seen.

import { byId, pause } from "./dom.js";
import { follow } from "./link.js";
import { drawSurroundings } from "./stage/surroundings.js";
import { callOnShow, isShown, showingAfter, together } from "./stage/showings.js";
import { fit, present } from "./stage/presenting.js";

const VERDICT_MS = 1150;
const MOST_WAITING = 12;

const queue = [];
let table;
let showing = null;
let caughtUpWith; // What the table said should be on show, when the stage last agreed.
let playing;
let isPlaying = false;

// The more that wait, the less the dice tumble.
const pace = () => (isTakenBack(playing) ? 0 : ([1, 0.3, 0.15][queue.length] ?? 0));
const isTakenBack = (item) => table.feed.some((each) => each.id === item.id && each.undone);

async function play() {
  isPlaying = true;
  try {
    while (queue.length) {
      const items = queue.splice(0, queue.length > MOST_WAITING ? queue.length : 1);
      playing = items[0];
      if (items.every(isTakenBack)) continue;
      const before = showing;
      showing = items.length > 1 ? together(items) : showingAfter(showing, items[0]);
      caughtUpWith = undefined;
      if (!table.recap && !callOnShow(table) && items[items.length - 1].id === table.show[table.show.length - 1]?.id) caughtUpWith = dueShow();
      await present(showing, table, { before, change: items.length > 1 ? null : items[0], pace });
      if (!queue.length) drawSurroundings(table); // Or it would give away those that wait.
      fit();
      if (!items.every(isTakenBack)) await pause(VERDICT_MS * Math.min(items.length, 4));
    }
    catchUp();
  } finally {
    isPlaying = false;
  }
}

const dueShow = () => JSON.stringify([table.recap, callOnShow(table), table.show, !table.show.length && [table.scene, table.feed]]);

// For a page that has just opened, an undo, and the end of the night.
function catchUp() {
  drawSurroundings(table);
  if (caughtUpWith !== dueShow()) {
    caughtUpWith = dueShow();
    showing = table.show.reduce(showingAfter, null);
    const call = callOnShow(table);
    present(call ? { call } : table.recap ? { recap: table.recap } : showing, table, {});
  }
  fit();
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
    queue.push(...changes.filter(isShown));
    if (!isPlaying) play();
  },
  (trouble) => (byId("link").textContent = trouble ?? ""),
);
