// The HTTP client. It uses long polling, because some tunnels buffer a streamed response.

const WAIT_SECONDS = 20; // How long the server holds a poll open when nothing changes.
const RESPONSE_TIMEOUT_MS = 6000;
const UPDATE_GRACE_MS = 200; // If an action's update has not arrived this long after its response, poll again.
const BODY_TIMEOUT_MS = 30000;
const RETRY_MS = [250, 500, 1000, 2000];
const CONNECTION_LOST = "Connection lost. Trying again…";

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const PAGE_ID = randomId();

let statusListener = () => {};
let lastStatus; // The last value passed to `statusListener`.
const errors = { action: null, news: null };

let table;
let cursor = null; // Identifies the version of `table`.
let interrupt = () => {}; // Cancels the request or sleep that `pollUpdates` is waiting on.
const awaitingUpdate = new Set(); // Saved actions whose update the page has not received yet.
let lastPost = Promise.resolve();

// Polls forever. `onUpdate` gets the table and its new changes, and `onStatus` an error message or null.
export async function pollUpdates(onUpdate, onStatus, { evenIfHidden = false } = {}) {
  statusListener = onStatus;
  document.body.setAttribute("data-started", ""); // For unsupported-browser.js.
  for (const name of ["hashchange", "online", "pageshow"]) addEventListener(name, () => interrupt());
  document.addEventListener("visibilitychange", () => interrupt());
  let failures = 0;
  let wasAnswered = false; // Only use a long poll after a request has succeeded.
  let wasAway = false; // The page was hidden or offline, so its next changes are marked `wasMissed`.
  for (;;) {
    if (document.hidden && !evenIfHidden && !awaitingUpdate.size) {
      wasAway = true;
      await sleepUntilInterrupted();
      continue;
    }
    // One request at a time, so that no change comes twice or out of order.
    const controller = new AbortController();
    interrupt = () => controller.abort();
    const sentActions = [...awaitingUpdate]; // The response to this poll will include these.
    const wait = wasAnswered && !wasAway && !sentActions.length ? WAIT_SECONDS : 0;
    const route = `news?patch&page=${PAGE_ID}&wait=${wait}${cursor ? `&after=${cursor}` : ""}`;
    const { answer, errorMessage, wasInterrupted } = await fetchJson(route, {}, controller, wait * 1000 + RESPONSE_TIMEOUT_MS);
    wasAnswered = Boolean(answer?.cursor);
    if (wasAnswered) {
      failures = 0;
      cursor = answer.cursor;
      if (answer.table) {
        // The server leaves out what has not changed.
        table = { ...table, ...answer.table, characters: answer.table.characters.map((hero, i) => hero ?? table.characters[i]) };
        callSafely(onUpdate, table, answer.changes.map((change) => ({ ...change, wasMissed: wasAway })));
      }
      wasAway = false;
      reportStatus("news", null);
      for (const action of awaitingUpdate) if (sentActions.includes(action) || action.resultCursor === cursor) action.done();
    } else if (!wasInterrupted) {
      wasAway = true;
      reportStatus("news", errorMessage ?? CONNECTION_LOST);
      await sleepUntilInterrupted(retryDelay(failures++));
    }
  }
}

// Sends an action, with retries that cannot repeat it. Resolves after `onUpdate` has received the change.
export async function post(route, body) {
  const text = JSON.stringify(body);
  const sending = lastPost.then(() => postWithRetries(route, text)); // Actions are sent in order.
  lastPost = sending;
  const { answer, resultCursor, errorMessage, code, refusal } = await sending;
  if (code) {
    interrupt(); // A refusal may mean that the page is out of date.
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

// Returns an `answer`, or an `errorMessage` for the player. A `code` means that a retry would not help.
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

// Without `milliseconds`, only `interrupt` ends the sleep.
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

// Rethrows asynchronously, so that a drawing error reaches the console without stopping the polling.
function callSafely(callback, ...values) {
  try {
    callback(...values);
  } catch (error) {
    setTimeout(() => {
      throw error;
    });
  }
}
