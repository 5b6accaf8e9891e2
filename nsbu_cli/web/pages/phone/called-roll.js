import { byId, captioned, element, redraw } from "../dom.js";
import { rollOrAskForTarget, roll } from "./roll-buttons.js";
import { setState, DEFAULT_ROLL_OPTIONS, selectedEffects, rollFields, state, allApplyToCheck } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

export function drawCalledRoll(hero) {
  const { call } = hero;
  const [powers, { switches }] = [selectedEffects(hero), state.rollOptions];
  redraw(byId("call-note"), [call?.warning, call?.note], ([warning, note]) => [warning && element("b", { class: "warning" }, warning), note]);
  redraw(byId("call"), [hero.id, hero.death_save, call, call && [powers, switches]], () => {
    if (!call && hero.death_save) return deathSaveButton(hero);
    if (!call) return null;
    const isOff = !allApplyToCheck(powers, call.check) || switches.some((name) => call.bars.includes(name));
    const added = [...switches.map((name) => name.replace("_", " ")), ...powers.map((power) => power.name)];
    const odds = isOff ? `Not with ${added.join(", ")}` : added.length ? `with ${added.join(", ")}` : call.chance && `${call.chance} to pass`;
    const click = (key) => answerCall(key, call, powers);
    return guardedButton(`answer ${hero.id} ${call.id}`, { click, isOff }, captioned(`Roll ${call.words}`, odds));
  });
}

function deathSaveButton({ id, death_save: { check, words, note } }) {
  const click = (key) => roll(key, check, "");
  return guardedButton(`roll ${id} ${check}`, { click }, captioned(words, note));
}

async function answerCall(key, call, powers) {
  if (call.needs_target) return rollOrAskForTarget(key, call.check, call.words);
  const body = rollFields(powers);
  // Only the roll route accepts disadvantage, and it also answers the call.
  const sent = body.disadvantage ? sendAction(key, "roll", { ...body, check: call.check }) : sendAction(key, "answer", { ...body, call: call.id });
  if (await sent) setState({ rollOptions: DEFAULT_ROLL_OPTIONS });
}
