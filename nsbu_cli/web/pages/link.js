// The line to the table: one stream that brings every change, and requests that make one.

import { byId, pause } from "./dom.js";

const SILENCE_MS = 40_000;
const RETRY_MS = 1000;
const authorization = () => ({ Authorization: `Bearer ${location.hash.slice(1)}` });

export async function post(route, body) {
  const once = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = { ...authorization(), "Content-Type": "application/json", "Idempotency-Key": once };
  let response;
  try {
    const signal = AbortSignal.timeout(15_000);
    response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
  } catch {
    throw new Error("The table did not answer. See whether it happened before you try again.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Calls back with the table and the change that led to it, or with null when catching up.
export async function follow(onTable) {
  let line;
  // A phone that slept may hold a dead connection without knowing.
  document.addEventListener("visibilitychange", () => document.hidden || line.abort());
  addEventListener("hashchange", () => line.abort());
  for (;;) {
    line = new AbortController();
    let trouble = "Connection lost. Trying again…";
    try {
      trouble = (await listen(line, onTable)) ?? trouble;
    } catch {
      // Whatever broke the line, the cure is to connect again.
    }
    line.abort();
    byId("link").textContent = trouble;
    await pause(RETRY_MS);
  }
}

async function listen(line, onTable) {
  const request = { headers: authorization(), signal: line.signal };
  let silence = setTimeout(() => line.abort(), SILENCE_MS);
  const stream = await fetch("api/events", request);
  if (!stream.ok) return (await stream.json()).error;
  const table = await (await fetch("api/table", request)).json();
  byId("link").textContent = "";
  onTable(table, null);

  const reader = stream.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    clearTimeout(silence);
    silence = setTimeout(() => line.abort(), SILENCE_MS);
    const messages = (unfinished + piece.value).split("\n\n");
    unfinished = messages.pop();
    for (const message of messages.filter((text) => text.startsWith("data: "))) {
      const event = JSON.parse(message.slice("data: ".length));
      onTable(event.table, event.change);
    }
  }
  return null;
}
