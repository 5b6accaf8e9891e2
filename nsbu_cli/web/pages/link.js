// The line to the table. Every request gets one whole answer, since a tunnel may pass on no less.

const WAIT_SECONDS = 20; // The server holds a request for news this long, if there is none.
const ANSWER_MS = 6000;
const NEWS_MS = 200; // News that is this far behind a tap's answer is asked for again.
const BODY_MS = 30000;
const RETRY_MS = [250, 500, 1000, 2000];
const LOST = "Connection lost. Trying again…";

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const PAGE = randomId();

let tellLine = () => {};
let told; // What `tellLine` was last given.
const troubles = { tap: null, news: null };

let cursor = null; // Names the table that the page has.
let interrupt = () => {}; // Ends whatever `follow` is waiting for.
const behind = new Set(); // Taps that are made, and that the page has yet to be shown.
let lastTap = Promise.resolve();

// Gives `onNews` the table and the changes since its last call, and `onLine` any trouble or null.
export async function follow(onNews, onLine, { evenIfHidden = false } = {}) {
  tellLine = onLine;
  document.body.setAttribute("data-started", ""); // For too-old.js.
  for (const name of ["hashchange", "online", "pageshow"]) addEventListener(name, () => interrupt());
  document.addEventListener("visibilitychange", () => interrupt());
  let failures = 0;
  let isSure = false; // Whether the last request was answered, so that the next may wait.
  for (;;) {
    if (document.hidden && !evenIfHidden && !behind.size) {
      cursor = null; // Nobody wants to sit through what they missed.
      await rest();
      continue;
    }
    // One request at a time, so that no change comes twice or out of order.
    const line = new AbortController();
    interrupt = () => line.abort();
    const made = [...behind]; // Any table that is asked for from now on has these.
    const wait = isSure && cursor && !made.length ? WAIT_SECONDS : 0;
    const route = `news?page=${PAGE}&wait=${wait}${cursor ? `&after=${cursor}` : ""}`;
    const { answer, trouble, wasInterrupted } = await ask(route, {}, line, wait * 1000 + ANSWER_MS);
    isSure = Boolean(answer?.cursor);
    if (isSure) {
      failures = 0;
      cursor = answer.cursor;
      if (answer.table) safely(onNews, answer.table, answer.changes);
      report("news", null);
      for (const tap of behind) if (made.includes(tap) || tap.shownBy === cursor) tap.done();
    } else if (!wasInterrupted) {
      report("news", trouble ?? LOST);
      await rest(delayAfter(failures++));
    }
  }
}

// Makes a change once, however often it must be sent. It resolves when `onNews` has seen it.
export async function post(route, body) {
  const text = JSON.stringify(body);
  const sending = lastTap.then(() => deliver(route, text)); // In the order that they were made.
  lastTap = sending;
  const { answer, shownBy, trouble, code, refusal } = await sending;
  if (code) {
    interrupt(); // A refusal may mean that the page is behind.
    throw Object.assign(new Error(trouble), refusal);
  }
  if (!cursor || shownBy !== cursor) {
    await new Promise((resolve) => {
      const timer = setTimeout(() => interrupt(), NEWS_MS);
      const done = () => {
        clearTimeout(timer);
        behind.delete(tap);
        resolve();
      };
      const tap = { shownBy, done };
      behind.add(tap);
    });
  }
  return answer;
}

async function deliver(route, body) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": randomId() };
  for (let failures = 0; ; failures++) {
    const patience = ANSWER_MS * Math.min(failures + 1, 4);
    const reply = await ask(route, { method: "POST", headers, body }, new AbortController(), patience);
    const isSettled = Boolean(reply.answer || reply.code);
    report("tap", isSettled ? null : reply.trouble);
    if (isSettled) return reply;
    await new Promise((resolve) => setTimeout(resolve, delayAfter(failures)));
  }
}

// Gives an `answer`, or else `trouble` in a player's words, with a `code` if asking again is no use.
async function ask(route, settings, line, patience) {
  let isLate = false;
  const giveUp = () => {
    isLate = true;
    line.abort();
  };
  let timer = setTimeout(giveUp, patience);
  try {
    const headers = { ...settings.headers, Authorization: `Bearer ${location.hash.slice(1)}` };
    const response = await fetch(`api/${route}`, { ...settings, headers, cache: "no-store", signal: line.signal });
    clearTimeout(timer);
    timer = setTimeout(giveUp, BODY_MS);
    const answer = await response.json();
    if (response.ok) return { answer, shownBy: response.headers.get("Table-Cursor"), trouble: LOST };
    if (!response.headers.has("Table-Refusal")) return { trouble: LOST };
    return { trouble: answer.error, code: [429, 503].includes(response.status) ? null : answer.code, refusal: answer };
  } catch {
    return { trouble: LOST, wasInterrupted: line.signal.aborted && !isLate };
  } finally {
    clearTimeout(timer);
  }
}

const delayAfter = (failures) => RETRY_MS[Math.min(failures, RETRY_MS.length - 1)];

// Until it is interrupted, or for so long.
function rest(milliseconds) {
  return new Promise((resolve) => {
    interrupt = resolve;
    if (milliseconds) setTimeout(resolve, milliseconds);
  });
}

function report(source, trouble) {
  troubles[source] = trouble;
  const now = troubles.tap ?? troubles.news;
  if (now === told) return;
  told = now;
  safely(tellLine, now);
}

// A fault in drawing goes to the console, and the line stays up.
function safely(callback, ...values) {
  try {
    callback(...values);
  } catch (error) {
    setTimeout(() => {
      throw error;
    });
  }
}
