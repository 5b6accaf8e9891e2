// Sends a player's action, shows its progress and result, and asks for any missing input.

import { post } from "../api-client.js";
import { setState, selectedHero, state } from "./state.js";
import { openResult } from "./tray-results.js";
import { suspendAllButtons } from "./button-guard.js";

const NOTICE_MS = 5000;
const DICE_ROUTES = ["roll", "answer", "spend", "invoke", "cast"];

export function showNotice(notice, milliseconds = NOTICE_MS) {
  setState({ notice });
  setTimeout(() => state.notice === notice && setState({ notice: null }), milliseconds);
}

// Returns the response, or null after a refusal. Other buttons are disabled meanwhile, unless `key` is null.
export async function sendAction(key, route, body, onRefusal = (error) => showNotice({ words: error.message, isBad: true }, 2 * NOTICE_MS)) {
  const { heroId } = state;
  let request = { character: selectedHero()?.name, ...body };
  if (["roll", "answer"].includes(route)) request.allow_fatal = false;
  if (state.usesRealDice && state.table.real_dice && DICE_ROUTES.includes(route) && !Array.isArray(body.versus)) request.faces = [];
  let entered = []; // The real dice so far.
  for (;;) {
    const { answer, error } = await send(key, route, request);
    if (state.heroId !== heroId) return null;
    // The server saves nothing until it has every face and confirmation that it needs.
    if (error?.code === "out-of-faces") {
      entered = await askInTray({ kind: "face", die: error.die, words: error.message, entered });
      request = { ...request, faces: entered.map((each) => each.face) };
    } else if (error?.code === "fatal-choice") request = { ...request, allow_fatal: await askInTray({ kind: "confirm", words: error.message }) };
    else {
      if (error) onRefusal(error);
      else if (answer.lines?.length && !["join", "track"].includes(route)) openResult(answer);
      else if (answer.did) showNotice({ words: answer.did }); // The tray would cover a counter between quick taps.
      return answer ?? null;
    }
  }
}

async function send(key, route, body) {
  setState({ pending: key ?? state.pending, waiting: state.waiting + 1, notice: key ? null : state.notice });
  const reply = await post(route, body).then((answer) => ({ answer }), (error) => ({ error }));
  if (key && reply.error?.code !== "out-of-faces") suspendAllButtons();
  setState({ pending: key ? null : state.pending, waiting: state.waiting - 1 });
  return reply;
}

// If the player closes the tray, the promise never settles and the action is dropped.
const askInTray = (question) =>
  new Promise((resolve) => {
    const reply = (value) => {
      setState({ tray: null });
      resolve(value);
    };
    setState({ tray: { ...question, reply } });
  });
