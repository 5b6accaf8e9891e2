// The check, attack and dice buttons, and the options for the next roll.

import { castButtons } from "./cast-form.js";
import { useEffectButton } from "./inventory.js";
import { serverButton } from "./moment.js";
import { dieShape } from "../dice.js";
import { byId, captioned, formatCount, element, redraw, formatSigned } from "../dom.js";
import { setState, DEFAULT_ROLL_OPTIONS, selectedHero, availableEffects, selectedEffects, saveSetting, rollFields, state, allApplyToCheck } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

const QUICK_DICE = ["d4", "d6", "d8", "d10", "d12", "d20", "d100"];

const setRollOptions = (values) => setState({ rollOptions: { ...state.rollOptions, ...values } });

export function drawChecks(hero) {
  drawRollOptions(hero);
  if (state.isAnimating) return;
  const powers = selectedEffects(hero);
  const withAvailability = (each) => ({ ...each, isOff: each.is_off || !allApplyToCheck(powers, each.check) });
  const buttons = hero.buttons.map(withAvailability);
  const button = ({ check, label, die, bonus, isOff, warning }, ...children) => {
    const name = `${label}, ${die}${bonus ? ` ${formatSigned(bonus)}` : ""}`;
    const click = (key) => roll(key, check);
    return guardedButton(`roll ${hero.id} ${check}`, { "aria-label": name, class: warning ? "fatal" : undefined, isOff, click }, ...children);
  };
  const attacks = hero.attack_buttons.map(withAvailability);
  const usable = hero.powers.filter((power) => power.use === "alone");
  const powerTile = (power) => useEffectButton(hero, power, { class: "tile aid" }, captioned(power.name, power.words));
  redraw(byId("attacks"), [hero.id, attacks, hero.casting, usable], () => [attacks.map((attack) => attackButton(hero, attack)), hero.casting && castButtons(hero), usable.map(powerTile)]);
  redraw(byId("actions"), [hero.id, hero.turn_actions], () => hero.turn_actions.map((action) => serverButton(hero, action)));
  redraw(byId("warnings"), buttons.filter((each) => each.warning), (risky) => risky.map(({ label, warning }) => element("b", { class: "warning" }, `${label}: ${warning}`)));
  const facts = [hero.id, buttons];
  redraw(byId("dice"), facts, () =>
    buttons.filter((each) => each.is_die).map((each) =>
      button(each, dieShape(each.die, each.die.slice(1)), each.label, each.bonus !== 0 && element("div", {}, formatSigned(each.bonus))),
    ),
  );
  redraw(byId("checks"), facts, () =>
    buttons.filter((each) => !each.is_die).map((each) =>
      button(each, element("span", {}, each.label), element("b", { class: `size ${each.die}` }, `${each.die}${formatSigned(each.bonus)}`)),
    ),
  );
}

// Asks for a target, unless the GM or the player has already set a foe or a DC.
export function rollOrAskForTarget(key, check, label) {
  const { call } = selectedHero();
  const isAimed = byId("versus").value || state.rollOptions.dc || (call?.check === check && !call.needs_target);
  return isAimed ? roll(key, check) : setState({ tray: { kind: "targets", check, label } });
}

function attackButton(hero, { check, label, words, save, isOff, needs_casting: needsCasting }) {
  const click = (key) => (save || needsCasting ? setState({ tray: { kind: needsCasting ? "cast" : "saveTargets", check, label } }) : rollOrAskForTarget(key, check, label));
  return guardedButton(`roll ${hero.id} ${check}`, { class: "tile attack", isOff, click }, captioned(label, words));
}

function drawRollOptions(hero) {
  const { dc, difficulty, switches } = state.rollOptions;
  byId("legend").textContent = hero.switches_about;
  byId("difficulty").hidden = !hero.difficulties.length;
  redraw(byId("difficulty"), hero.difficulties, (names) => [
    element("option", { value: "" }, "difficulty"),
    names.map((name) => element("option", { value: name }, name.replace(/-/g, " "))),
  ]);
  if (byId("dc").value !== dc) byId("dc").value = dc;
  byId("difficulty").value = difficulty;
  const { foes } = state.table;
  byId("versus").hidden = !foes.length;
  redraw(byId("versus"), foes, () => [element("option", { value: "" }, "against…"), foes.map((foe) => element("option", { value: foe }, `vs ${foe}`))]);
  byId("versus").value = foes.includes(state.rollOptions.versus) ? state.rollOptions.versus : "";
  const pressed = selectedEffects(hero);
  const left = hero.tokens - pressed.reduce((sum, power) => sum + power.price, 0);
  const toggle = (words, isOn, isOff, click, title) =>
    element("button", { class: "toggle", "aria-pressed": isOn, disabled: isOff, title, click }, words);
  const powerToggle = (power) => {
    const isOn = pressed.includes(power);
    const others = pressed.filter((each) => each !== power).map((each) => each.name);
    const isOff = !isOn && (power.price > left || switches.some((name) => power.bars.includes(name)));
    return toggle(power.price ? `${power.name} (${formatCount(power.price, "token")})` : power.name, isOn, isOff, () => setRollOptions({ effects: isOn ? others : [...others, power.name] }), power.words);
  };
  const switchToggle = ({ name, words, bars }) => {
    const isOn = switches.includes(name);
    const others = switches.filter((each) => each !== name && !bars.includes(each));
    const isOff = pressed.some((power) => power.bars.includes(name));
    return toggle(words, isOn, isOff, () => setRollOptions({ switches: isOn ? others : [...others, name] }));
  };
  const powers = availableEffects(hero);
  const switchDice = () => {
    saveSetting("own dice", state.usesRealDice ? "" : "yes");
    setState({ usesRealDice: !state.usesRealDice });
  };
  redraw(byId("toggles"), [powers, hero.switches, switches, pressed, left, state.table.real_dice, state.usesRealDice], () => [
    hero.switches.map(switchToggle),
    powers.map(powerToggle),
    state.table.real_dice && toggle("I roll my own", state.usesRealDice, false, switchDice),
  ]);
}

export async function roll(key, check, versus = byId("versus").value) {
  if (!byId("dc").reportValidity()) return;
  const body = { check, ...rollFields(selectedEffects(selectedHero())) };
  const { dc, difficulty } = state.rollOptions;
  if (versus) body.versus = versus;
  else if (dc) body.dc = Number(dc);
  else if (difficulty) body.difficulty = difficulty;
  document.activeElement?.closest("input")?.blur(); // The on-screen keyboard would hide the dice.
  if (await sendAction(key, "roll", body)) setState({ rollOptions: DEFAULT_ROLL_OPTIONS });
}

const rollExpression = (key, expression) => sendAction(key, "dice", { expression });

for (const id of ["dc", "difficulty", "versus"]) byId(id).addEventListener("input", () => setRollOptions({ dc: "", difficulty: "", versus: "", [id]: byId(id).value }));
byId("quick").append(...QUICK_DICE.map((die) => guardedButton(die, { click: (key) => rollExpression(key, die) }, die)));
const rollTypedExpression = (key) => byId("plain").reportValidity() && rollExpression(key, byId("expression").value);
byId("plain").append(guardedButton("typed dice", { click: rollTypedExpression }, "Throw"));
