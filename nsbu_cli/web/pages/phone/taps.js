// Sending a tap: it shows at once that it was taken, and then what it did.

import { post } from "../link.js";
import { change, ownHero, state } from "./state.js";
import { holdAllOff } from "./thumb.js";

const NOTICE_MS = 5000;

// Gives the answer, or null after a refusal. Until then the other buttons wait, unless `key` is null.
export async function tap(key, route, body) {
  const { seat } = state;
  change({ pending: key ?? state.pending, notice: null });
  let answer = null;
  let notice = null;
  try {
    answer = await post(route, { character: ownHero()?.name, ...body });
    if (answer.did) notice = { words: answer.did };
  } catch (error) {
    notice = { words: error.message, isRefusal: true };
  }
  if (key) holdAllOff();
  const isSameSeat = state.seat === seat;
  change({ pending: key ? null : state.pending, notice: isSameSeat ? notice : null });
  setTimeout(() => notice && state.notice === notice && change({ notice: null }), NOTICE_MS * (answer ? 1 : 2));
  return isSameSeat ? answer : null;
}
