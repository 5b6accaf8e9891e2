// The line to the table. Every request gets one whole answer, since a tunnel may pass on no less.

const WAIT_SECONDS = 20; // The server holds a request for news this long, if there is none.
const RESPONSE_TIMEOUT_MS = 6000;
const UPDATE_GRACE_MS = 200; // News that is this far behind a tap's answer is asked for again.
const BODY_TIMEOUT_MS = 30000;
const RETRY_MS = [250, 500, 1000, 2000];
const CONNECTION_LOST = "Connection lost. Trying again…";

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const PAGE_ID = randomId();

let statusListener = () => {};
let lastStatus; // What `tellLine` was last given.
const errors = { action: null, news: null };

let cursor = null; // Names the table that the page has.
let interrupt = () => {}; // Ends whatever `follow` is waiting for.
const awaitingUpdate = new Set(); // Taps that are made, and that the page has yet to be shown.
let lastPost = Promise.resolve();

// Gives `onNews` the table and the changes since its last call, and `onLine` any trouble or null.
export async function pollUpdates(onUpdate, onStatus, { evenIfHidden = false } = {}) {
  statusListener = onStatus;
  document.body.setAttribute("data-started", ""); // For unsupported-browser.js.
  for (const name of ["hashchange", "online", "pageshow"]) addEventListener(name, () => interrupt());
  document.addEventListener("visibilitychange", () => interrupt());
  let failures = 0;
  let wasAnswered = false; // Whether the last request was answered, so that the next may wait.
  for (;;) {
    if (document.hidden && !evenIfHidden && !awaitingUpdate.size) {
      cursor = null; // Nobody wants to sit through what they missed.
      await sleepUntilInterrupted();
      continue;
    }
    // One request at a time, so that no change comes twice or out of order.
    const controller = new AbortController();
    interrupt = () => controller.abort();
    const sentActions = [...awaitingUpdate]; // Any table that is asked for from now on has these.
    const wait = wasAnswered && cursor && !sentActions.length ? WAIT_SECONDS : 0;
    const route = `news?page=${PAGE_ID}&wait=${wait}${cursor ? `&after=${cursor}` : ""}`;
    const { answer, errorMessage, wasInterrupted } = await fetchJson(route, {}, controller, wait * 1000 + RESPONSE_TIMEOUT_MS);
    wasAnswered = Boolean(answer?.cursor);
    if (wasAnswered) {
      failures = 0;
      cursor = answer.cursor;
      if (answer.table) callSafely(onUpdate, answer.table, answer.changes);
      reportStatus("news", null);
      for (const action of awaitingUpdate) if (sentActions.includes(action) || action.resultCursor === cursor) action.done();
    } else if (!wasInterrupted) {
      reportStatus("news", errorMessage ?? CONNECTION_LOST);
      await sleepUntilInterrupted(retryDelay(failures++));
    }
  }
}

// Makes a change once, however often it must be sent. It resolves when `onNews` has seen it.
export async function post(route, body) {
  const text = JSON.stringify(body);
  const sending = lastPost.then(() => postWithRetries(route, text)); // In the order that they were made.
  lastPost = sending;
  const { answer, resultCursor, errorMessage, code, refusal } = await sending;
  if (code) {
    interrupt(); // A refusal may mean that the page is behind.
    throw Object.assign(new Error(errorMessage), refusal);
  }
  if (!cursor || resultCursor !== cursor) {
    await new Promise((resolve) => {
      const timer = setTimeout(() => interrupt(), UPDATE_GRACE_MS);
      const done = () => {
        clearTimeout(timer);
        awaitingUpdate.delete(action);
        resolve();
      };
      const action = { resultCursor, done };
      awaitingUpdate.add(action);
    });
  }
  return answer;
}

async function postWithRetries(route, body) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": randomId() };
  for (let failures = 0; ; failures++) {
    const timeoutMs = RESPONSE_TIMEOUT_MS * Math.min(failures + 1, 4);
    const reply = await fetchJson(route, { method: "POST", headers, body }, new AbortController(), timeoutMs);
    const isSettled = Boolean(reply.answer || reply.code);
    reportStatus("action", isSettled ? null : reply.errorMessage);
    if (isSettled) return reply;
    await new Promise((resolve) => setTimeout(resolve, retryDelay(failures)));
  }
}

// Gives an `answer`, or else `trouble` in a player's words, with a `code` if asking again is no use.
async function fetchJson(route, settings, controller, timeoutMs) {
  let isLate = false;
  const giveUp = () => {
    isLate = true;
    controller.abort();
  };
  let timer = setTimeout(giveUp, timeoutMs);
  try {
    const headers = { ...settings.headers, Authorization: `Bearer ${location.hash.slice(1)}` };
    const response = await fetch(`api/${route}`, { ...settings, headers, cache: "no-store", signal: controller.signal });
    clearTimeout(timer);
    timer = setTimeout(giveUp, BODY_TIMEOUT_MS);
    const answer = await response.json();
    if (response.ok) return { answer, resultCursor: response.headers.get("Table-Cursor"), errorMessage: CONNECTION_LOST };
    if (!response.headers.has("Table-Refusal")) return { errorMessage: CONNECTION_LOST };
    return { errorMessage: answer.error, code: [429, 503].includes(response.status) ? null : answer.code, refusal: answer };
  } catch {
    return { errorMessage: CONNECTION_LOST, wasInterrupted: controller.signal.aborted && !isLate };
  } finally {
    clearTimeout(timer);
  }
}

const retryDelay = (failures) => RETRY_MS[Math.min(failures, RETRY_MS.length - 1)];

// Until it is interrupted, or for so long.
function sleepUntilInterrupted(milliseconds) {
  return new Promise((resolve) => {
    interrupt = resolve;
    if (milliseconds) setTimeout(resolve, milliseconds);
  });
}

function reportStatus(source, errorMessage) {
  errors[source] = errorMessage;
  const now = errors.action ?? errors.news;
  if (now === lastStatus) return;
  lastStatus = now;
  callSafely(statusListener, now);
}

// A fault in drawing goes to the console, and the line stays up.
function callSafely(callback, ...values) {
  try {
    callback(...values);
  } catch (error) {
    setTimeout(() => {
      throw error;
    });
  }
}
