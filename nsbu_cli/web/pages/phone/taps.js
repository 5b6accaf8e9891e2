// Sending a tap: it shows at once that it was taken, and then what it did.

import { post } from "../link.js";
import { change, ownHero, state } from "./state.js";
import { holdAllOff } from "./thumb.js";

const NOTICE_MS = 5000;
const THROWING = ["roll", "answer", "spend", "invoke"];

export function tell(notice, milliseconds = NOTICE_MS) {
  change({ notice });
  setTimeout(() => state.notice === notice && change({ notice: null }), milliseconds);
}

// Gives the answer, or null after a refusal. Until then the other buttons wait, unless `key` is null.
export async function tap(key, route, body, onRefusal = (error) => tell({ words: error.message, isBad: true }, 2 * NOTICE_MS)) {
  const { seat } = state;
  let asked = { character: ownHero()?.name, ...body };
  if (["roll", "answer"].includes(route)) asked.allow_fatal = false;
  if (state.rollsOwn && state.table.real_dice && THROWING.includes(route) && !Array.isArray(body.versus)) asked.faces = [];
  for (;;) {
    const { answer, error } = await send(key, route, asked);
    if (state.seat !== seat) return null;
    // Nothing is saved until the server has all that it asks for.
    if (error?.code === "out-of-faces") asked = { ...asked, faces: [...asked.faces, await inTheTray({ kind: "face", die: error.die, words: error.message, faces: asked.faces })] };
    else if (error?.code === "fatal-choice") asked = { ...asked, allow_fatal: await inTheTray({ kind: "confirm", words: error.message }) };
    else {
      if (error) onRefusal(error);
      else if (answer.did) tell({ words: answer.did });
      return answer ?? null;
    }
  }
}

async function send(key, route, body) {
  change({ pending: key ?? state.pending, waiting: state.waiting + 1, notice: key ? null : state.notice });
  const reply = await post(route, body).then((answer) => ({ answer }), (error) => ({ error }));
  if (key && reply.error?.code !== "out-of-faces") holdAllOff();
  change({ pending: key ? null : state.pending, waiting: state.waiting - 1 });
  return reply;
}

// If the player closes the tray, this is never settled, and the tap is dropped.
const inTheTray = (question) =>
  new Promise((resolve) => {
    const reply = (value) => {
      change({ tray: null });
      resolve(value);
    };
    change({ tray: { ...question, reply } });
  });
