// The GM's call: one large button, in a place that is always kept for it.

import { byId, make, redraw } from "../dom.js";
import { aim, roll } from "./checks.js";
import { change, NO_TERMS, pressedPowers, rollFields, state, touchesAll } from "./state.js";
import { tap } from "./taps.js";
import { guardedButton } from "./thumb.js";

export function drawCall(hero) {
  const { call } = hero;
  const [powers, { switches }] = [pressedPowers(hero), state.terms];
  byId("call").classList.toggle("asking", Boolean(call || hero.death_save));
  byId("call-note").textContent = call?.note ?? "";
  redraw(byId("call"), [hero.id, hero.death_save, call, call && [powers, switches]], () => {
    if (!call && hero.death_save) return deathSave(hero);
    if (!call) return make("p", {}, "When the GM calls for a roll, it shows here.");
    const isOff = !touchesAll(powers, call.check) || switches.some((name) => call.bars.includes(name));
    const added = [...switches.map((name) => name.replace("_", " ")), ...powers.map((power) => power.name)];
    const odds = isOff ? `Not with ${added.join(", ")}` : added.length ? `with ${added.join(", ")}` : call.chance && `${call.chance} to pass`;
    const click = (key) => answer(key, call, powers);
    return guardedButton(`answer ${hero.id} ${call.id}`, { click, isOff }, make("b", {}, `Roll ${call.words}`), make("small", {}, odds));
  });
}

function deathSave({ id, death_save: { check, words, note } }) {
  const click = (key) => roll(key, check, "");
  return guardedButton(`roll ${id} ${check}`, { click }, make("b", {}, words), make("small", {}, note));
}

async function answer(key, call, powers) {
  if (call.needs_target) return aim(key, call.check, call.words);
  const body = rollFields(powers);
  // Only a plain roll can add a disadvantage, and it answers the call all the same.
  const sent = body.disadvantage ? tap(key, "roll", { ...body, check: call.check }) : tap(key, "answer", { ...body, call: call.id });
  if (await sent) change({ terms: NO_TERMS });
}
