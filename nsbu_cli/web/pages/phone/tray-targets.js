// The tray's lists of targets, with friends' health and everyone's conditions.

import { byId, element, formatCount } from "../dom.js";
import { healthBar } from "./hero-status.js";
import { roll } from "./roll-buttons.js";
import { setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

// `friends` and `foes` are each true, for all of them, or a list of names. `most` is null for any number.
// With `repeats`, a name can be chosen again, as for rays. `send(names, key)` makes the request.
export function chooseTargets(options) {
  setState({ tray: { ...options, kind: "chooseTargets", chosen: [] } });
}

const heroNamed = (name) => state.table.characters.find((hero) => hero.name === name);
const isDown = (name) => Boolean(heroNamed(name)?.health.is_down);

function targetLabel(name) {
  const friend = heroNamed(name);
  const health = friend?.health;
  const conditions = friend ? friend.badges.filter((words) => !words.startsWith("hp ") && !health.words.toLowerCase().includes(words)) : state.table.foe_conditions[name] ?? [];
  const words = [health?.words, ...conditions].filter(Boolean).join(", ");
  return [name, element("small", { class: health?.is_down ? "hurt" : undefined }, words), friend && healthBar(friend)];
}

export function targetList(_, tray) {
  const { title, friends, foes, most, send, chosen = [], repeats, extra } = tray;
  const listed = (wanted, all) => (wanted === true ? all : wanted || []);
  const names = [...listed(foes, state.table.foes), ...listed(friends, state.table.characters.filter((hero) => !hero.away).map((hero) => hero.name))].sort((a, b) => isDown(b) - isDown(a));
  const picked = chosen.filter((name) => names.includes(name));
  const isFull = picked.length === most;
  const pick = (list) => () => setState({ tray: { ...state.tray, chosen: list } });
  const submit = (list) => async (key) => {
    const asked = state.tray;
    if ((await send(list, key)) && state.tray === asked) setState({ tray: null });
  };
  const row = (name) => {
    if (most === 1) return guardedButton(`target ${title} ${name}`, { class: "target", click: submit([name]) }, targetLabel(name));
    const count = picked.filter((each) => each === name).length;
    const fewer = pick(picked.filter((each, index) => index !== picked.indexOf(name)));
    const removes = count > 0 && !repeats;
    const attributes = { class: "target", "aria-pressed": count > 0, "data-count": repeats && count ? count : undefined, disabled: isFull && !count };
    const button = element("button", { ...attributes, "data-repeats": repeats ? "" : undefined, click: removes ? fewer : pick(isFull ? picked : [...picked, name]) }, targetLabel(name));
    return repeats ? element("div", { class: "row" }, button, element("button", { "aria-label": `One fewer at ${name}`, disabled: !count, click: fewer }, "−")) : button;
  };
  const words = picked.length ? `Confirm ${most ? `${picked.length} of ${most}` : formatCount(picked.length, "target")}` : `Choose ${most ? `up to ${most}` : "the targets"}`;
  const choices = () => [
    extra?.(),
    repeats && element("small", {}, "Tap a target once for each shot."),
    names.length ? names.map(row) : element("p", {}, foes ? state.table.no_foe_words : "There is nobody to choose."),
    most !== 1 && names.length > 0 && guardedButton(`targets ${title}`, { class: "way-out confirm", isOff: !picked.length, click: submit(picked) }, words),
  ];
  return { title, facts: [title, names, picked, state.table.foe_conditions, state.table.characters.map((hero) => [hero.health, hero.badges])], choices };
}

const mayAttack = (hero, check) => hero.attack_buttons.some((each) => each.check === check && !each.is_off);

export function targets(hero, { check, label }) {
  const send = ([name], key) => roll(key, check, name);
  const list = targetList(hero, { title: `${label} at whom?`, foes: state.table.targets, most: 1, send });
  const choices = () => [list.choices(), guardedButton(`attack ${check}`, { click: (key) => send([""], key) }, "Roll with no target")];
  return mayAttack(hero, check) && { ...list, choices };
}

export function saveTargets(hero, { check, label, chosen }) {
  const send = (versus, key) => sendAction(key, "roll", { check, versus });
  return mayAttack(hero, check) && targetList(hero, { title: `${label} on whom?`, foes: true, chosen, send });
}

export function allies(hero, { body }) {
  const power = hero.powers.find((each) => each.name === body.name && each.use);
  if (!power) return null;
  const dice = power.dice_choices ?? [];
  const extra = () => dice.length > 1 && element("select", { "aria-label": "Die to lend" }, dice.map(({ name, words }) => element("option", { value: name }, words)));
  const send = ([name], key) => sendAction(key, "invoke", { ...body, for: name, using: byId("choices").querySelector("select")?.value });
  return targetList(hero, { title: `${power.name} for whom?`, friends: power.allies, most: 1, send, extra });
}
