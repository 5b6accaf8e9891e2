// The buttons that roll, and the terms of the next roll.

import { dieShape } from "../dice.js";
import { byId, counted, make, redraw, signed } from "../dom.js";
import { change, NO_TERMS, ownHero, powersOnOffer, pressedPowers, remember, rollFields, state, touchesAll } from "./state.js";
import { tap } from "./taps.js";
import { guardedButton } from "./thumb.js";

const QUICK_DICE = ["d4", "d6", "d8", "d10", "d12", "d20", "d100"];

const setTerms = (values) => change({ terms: { ...state.terms, ...values } });

export function drawChecks(hero) {
  drawTerms(hero);
  if (state.isFalling) return;
  const powers = pressedPowers(hero);
  const asPressed = (each) => ({ ...each, isOff: each.is_off || !touchesAll(powers, each.check) });
  const buttons = hero.buttons.map(asPressed);
  const button = ({ check, label, die, bonus, isOff }, ...children) => {
    const name = `${label}, ${die}${bonus ? ` ${signed(bonus)}` : ""}`;
    const click = (key) => roll(key, check);
    return guardedButton(`roll ${hero.id} ${check}`, { "aria-label": name, isOff, click }, ...children);
  };
  const attacks = hero.attack_buttons.map(asPressed);
  redraw(byId("attacks"), [hero.id, attacks], () => attacks.map((attack) => attackButton(hero, attack)));
  const facts = [hero.id, buttons];
  redraw(byId("dice"), facts, () =>
    buttons.filter((each) => each.is_die).map((each) =>
      button(each, dieShape(each.die, each.die.slice(1)), each.label, each.bonus !== 0 && ` ${signed(each.bonus)}`),
    ),
  );
  redraw(byId("checks"), facts, () =>
    buttons.filter((each) => !each.is_die).map((each) =>
      button(each, make("span", {}, each.label), make("b", { class: each.die }, `${each.die}${signed(each.bonus)}`)),
    ),
  );
}

// It asks for a target, unless the GM or the player has said whom or what to beat.
export function aim(key, check, label) {
  const { call } = ownHero();
  const isAimed = byId("versus").value || state.terms.dc || (call?.check === check && !call.needs_target);
  return isAimed ? roll(key, check) : change({ tray: { kind: "targets", check, label } });
}

function attackButton(hero, { check, label, words, save, isOff }) {
  const click = (key) => (save ? change({ tray: { kind: "victims", check, label, ticked: [] } }) : aim(key, check, label));
  return guardedButton(`roll ${hero.id} ${check}`, { class: "attack", isOff, click }, make("span", {}, label), make("small", {}, words));
}

function drawTerms(hero) {
  const { dc, difficulty, switches } = state.terms;
  byId("difficulty").hidden = !hero.difficulties.length;
  redraw(byId("difficulty"), hero.difficulties, (names) => [
    make("option", { value: "" }, "difficulty"),
    names.map((name) => make("option", { value: name }, name.replace(/-/g, " "))),
  ]);
  if (byId("dc").value !== dc) byId("dc").value = dc;
  byId("difficulty").value = difficulty;
  const { foes } = state.table;
  byId("versus").hidden = !foes.length;
  redraw(byId("versus"), foes, () => [make("option", { value: "" }, "against…"), foes.map((foe) => make("option", { value: foe }, `vs ${foe}`))]);
  byId("versus").value = foes.includes(state.terms.versus) ? state.terms.versus : "";
  const pressed = pressedPowers(hero);
  const left = hero.tokens - pressed.reduce((sum, power) => sum + power.price, 0);
  const toggle = (words, isOn, isOff, click, title) =>
    make("button", { class: "toggle", "aria-pressed": isOn, disabled: isOff ? "" : undefined, title, click }, words);
  const powerToggle = (power) => {
    const isOn = pressed.includes(power);
    const others = pressed.filter((each) => each !== power).map((each) => each.name);
    const isOff = !isOn && (power.price > left || switches.some((name) => power.bars.includes(name)));
    return toggle(power.price ? `${power.name} (${counted(power.price, "token")})` : power.name, isOn, isOff, () => setTerms({ effects: isOn ? others : [...others, power.name] }), power.words);
  };
  const switchToggle = ({ name, words, bars }) => {
    const isOn = switches.includes(name);
    const others = switches.filter((each) => each !== name && !bars.includes(each));
    const isOff = pressed.some((power) => power.bars.includes(name));
    return toggle(words, isOn, isOff, () => setTerms({ switches: isOn ? others : [...others, name] }));
  };
  const powers = powersOnOffer(hero);
  const switchDice = () => {
    remember("own dice", state.rollsOwn ? "" : "yes");
    change({ rollsOwn: !state.rollsOwn });
  };
  redraw(byId("toggles"), [powers, hero.switches, switches, pressed, left, state.table.real_dice, state.rollsOwn], () => [
    hero.switches.map(switchToggle),
    powers.map(powerToggle),
    state.table.real_dice && toggle("I roll my own", state.rollsOwn, false, switchDice),
  ]);
}

export async function roll(key, check, versus = byId("versus").value) {
  if (!byId("dc").reportValidity()) return;
  const body = { check, ...rollFields(pressedPowers(ownHero())) };
  const { dc, difficulty } = state.terms;
  if (versus) body.versus = versus;
  else if (dc) body.dc = Number(dc);
  else if (difficulty) body.difficulty = difficulty;
  document.activeElement?.closest("input")?.blur(); // Or its keyboard would hide the dice.
  if (await tap(key, "roll", body)) change({ terms: NO_TERMS });
}

async function throwPlain(key, expression) {
  const thrown = await tap(key, "dice", { expression });
  if (thrown) change({ tray: { kind: "dice", thrown } });
}

byId("dc").addEventListener("input", (event) => setTerms({ dc: event.target.value, difficulty: "", versus: "" }));
byId("versus").addEventListener("change", (event) => setTerms({ dc: "", difficulty: "", versus: event.target.value }));
byId("difficulty").addEventListener("change", (event) => setTerms({ dc: "", difficulty: event.target.value, versus: "" }));
byId("quick").append(...QUICK_DICE.map((die) => guardedButton(die, { click: (key) => throwPlain(key, die) }, die)));
const throwTyped = (key) => byId("plain").reportValidity() && throwPlain(key, byId("expression").value);
byId("plain").append(guardedButton("typed dice", { click: throwTyped }, "Throw"));
