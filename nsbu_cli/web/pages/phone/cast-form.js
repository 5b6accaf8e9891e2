// The button and the form for casting a spell or drinking a potion.

import { element } from "../dom.js";
import { DEFAULT_ROLL_OPTIONS, setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

export function castButton({ casting }) {
  return element("button", { disabled: casting.is_off ? "" : undefined, click: () => setState({ tray: { kind: "cast" } }) }, "Spell or potion");
}

export function castTray({ casting }, { label = "" }) {
  const names = [...state.table.foes, ...state.table.characters.filter((hero) => !hero.away).map((hero) => hero.name)];
  return casting && !casting.is_off && { title: "Spell or potion", facts: [casting, names, label], choices: () => castForm(casting, names, label) };
}

function castForm({ spells, needs_ability: needsAbility }, names, chosen) {
  const picker = (label, values) => element("select", { "aria-label": label }, element("option", { value: "" }, label), values.map((value) => element("option", {}, value)));
  const spell = element("input", { "aria-label": "Spell", placeholder: "Spell", list: "spells", value: chosen, required: "" });
  const level = picker("Level", [..."123456789"]);
  const ability = picker("Spellcasting ability", ["int", "wis", "cha"]);
  const boxes = names.map((name) => element("input", { type: "checkbox", value: name }));
  const click = async (key) => {
    if (!spell.reportValidity()) return;
    const targets = boxes.filter((box) => box.checked).map((box) => box.value);
    const body = { spell: spell.value, targets, level: Number(level.value) || undefined, ability: ability.value || undefined };
    for (const name of state.rollOptions.switches) body[name] = true;
    if (await sendAction(key, "cast", body)) setState({ rollOptions: DEFAULT_ROLL_OPTIONS, tray: state.tray?.kind === "cast" ? null : state.tray });
  };
  return [
    element("div", { class: "row" }, spell, level),
    element("datalist", { id: "spells" }, spells.map((name) => element("option", { value: name }))),
    needsAbility && ability,
    element("div", { class: "check-grid" }, boxes.map((box) => element("label", {}, box, ` ${box.value}`))),
    guardedButton("cast", { class: "way-out", click }, "Cast"),
  ];
}
