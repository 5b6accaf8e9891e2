// The list of spells and potions. A tap on one asks for its targets.

import { captioned, element } from "../dom.js";
import { DEFAULT_ROLL_OPTIONS, setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";
import { chooseTargets } from "./tray-targets.js";

const HIGHEST_LEVEL = 9;
const isAid = (spell) => spell.aims_at !== "foes";

export function castButtons({ casting: { spell_list: spells, is_off: isOff } }) {
  const tile = (kind, title, listed) => {
    const click = () => setState({ tray: { kind: "cast", title, names: listed.map((spell) => spell.name) } });
    return listed[0] && element("button", { class: `tile ${kind}`, disabled: isOff, click }, captioned(title, listed[0].name + (listed[1] ? ` and ${listed.length - 1} more` : "")));
  };
  return [!spells.every(isAid) && tile("magic", "Cast a spell", spells), tile("aid", "Heal or aid", spells.filter(isAid))];
}

// An attack that is a spell opens the list with its `label`, and no `names`.
export function castTray({ casting }, { label, title = label, names = [label] }) {
  if (!casting || casting.is_off) return null;
  const listed = casting.spell_list.filter((spell) => names.some((name) => name.toLowerCase() === spell.name.toLowerCase()));
  const choices = () => {
    const ability = casting.needs_ability && select("Spellcasting ability", [["", "Spellcasting ability"], ["int", "Intelligence"], ["wis", "Wisdom"], ["cha", "Charisma"]]);
    return [listed.map((spell) => spellRow(spell, ability)), otherSpell(listed.length ? "" : label, ability), ability];
  };
  return { title, facts: [title, casting], choices };
}

const select = (label, options) => element("select", { "aria-label": label }, options.map(([value, words]) => element("option", { value }, words)));

const levelsFrom = (lowest) => Array.from({ length: HIGHEST_LEVEL + 1 - lowest }, (_, step) => [lowest + step, `Level ${lowest + step}`]);

function spellRow(spell, ability) {
  const level = spell.level > 0 && select(`Level of ${spell.name}`, levelsFrom(spell.level));
  const click = (key) => aim(key, spell, Number(level.value), ability.value);
  const button = guardedButton(`spell ${spell.name}`, { class: `tile ${isAid(spell) ? "aid" : "magic"}`, click }, captioned(spell.name, spell.about));
  return element("div", { class: "row" }, button, level);
}

function otherSpell(value, ability) {
  const name = element("input", { "aria-label": "Another spell", placeholder: "Another spell", value, required: "" });
  const level = select("Level", [["", "Level"], ...levelsFrom(1)]);
  const click = (key) => name.reportValidity() && aim(key, { name: name.value }, Number(level.value), ability.value);
  return element("div", { class: "row" }, name, level, guardedButton("other spell", { click }, "Aim"));
}

function aim(tapped, { name, aims_at: aimsAt, most_targets: most, level: lowest }, level, ability) {
  const send = async (targets, key) => {
    const body = { spell: name, targets, level: level || undefined, ability: ability || undefined };
    for (const each of state.rollOptions.switches) body[each] = true;
    const answer = await sendAction(key, "cast", body);
    if (answer) setState({ rollOptions: DEFAULT_ROLL_OPTIONS });
    return answer;
  };
  if (aimsAt === "self") return send([], tapped);
  const extra = () => !most && guardedButton(`untargeted ${name}`, { click: (key) => send([], key) }, "Cast with no target");
  // A higher level may allow more targets, so the server checks their number.
  chooseTargets({ title: `${name} on whom?`, friends: aimsAt !== "foes", foes: aimsAt !== "friends", most: level > lowest ? null : most, repeats: most > 1 && aimsAt === "foes", send, extra });
}
