// The hero's sheet: harm, counters, effects and skills.

import { byId, captioned, formatCounter, formatSigned, element, redraw } from "../dom.js";
import { shopButton } from "./moment.js";
import { setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

export function drawInventory(hero) {
  if (state.isAnimating) return;
  const [names, locked] = [Object.keys(hero.counters), new Map(Object.entries(hero.locked_counters))];
  // Values are updated in place, so that an amount being typed is not lost.
  redraw(byId("counters"), [hero.id, names, [...locked]], () => names.map((name) => counterRow(hero.id, name, locked.get(name))));
  byId("counters").querySelectorAll("b").forEach((value, index) => {
    value.textContent = formatCounter(hero.counters[names[index]]);
  });
  redraw(byId("powers"), [hero.id, hero.powers, hero.roll?.id], () => [hero.powers.length > 0 && element("h2", {}, "Abilities and effects"), hero.powers.map((power) => effectRow(hero, power))]);
  redraw(byId("conditions"), hero.conditions, (all) => all.map(({ words, meaning }) => element("p", { class: "card hurt" }, captioned(words, meaning))));
  redraw(byId("skills"), hero.buttons, (skills) => [element("h2", {}, "What you can roll"), skills.map(skillRow)]);
  redraw(byId("shop"), hero.shop.length > 0, (isOpen) => isOpen && shopButton("Buy an ability"));
}

const skillRow = ({ label, about, die, bonus }) =>
  element("div", { class: "row" }, element("span", {}, captioned(label, about)), element("b", { class: `size ${die}` }, die, bonus !== 0 && formatSigned(bonus)));

function counterRow(heroId, name, whyLocked) {
  const row = (...controls) => element("div", { class: "card row counter" }, element("span", {}, `${name} `, element("b"), whyLocked && element("small", {}, whyLocked)), ...controls);
  if (whyLocked) return row();
  const amount = element("input", { type: "number", inputmode: "numeric", min: 1, placeholder: "1", "aria-label": `${name}: how much` });
  const step = (sign, words) => {
    const click = async (key) => {
      if (!amount.reportValidity()) return;
      const typed = amount.value;
      // Players tap +1 and -1 quickly on purpose, so these do not block other taps.
      if (await sendAction(typed ? key : null, "track", { name, by: sign * Number(typed || 1) })) {
        if (amount.value === typed) amount.value = "";
      }
    };
    return guardedButton(`track ${heroId} ${name} ${sign}`, { "aria-label": `${name} ${words}`, click }, sign < 0 ? "−" : "+");
  };
  return row(step(-1, "down"), amount, step(1, "up"));
}

function effectRow(hero, power) {
  const use = ["alone", "after"].includes(power.use) && useEffectButton(hero, power, {}, "Use");
  return element("div", { class: "card row" }, element("span", {}, captioned(power.name, power.words)), use);
}

export function useEffectButton(hero, power, attributes, ...words) {
  const body = power.use === "after" ? { name: power.name, roll: hero.roll?.id } : { name: power.name };
  const click = (key) => (power.allies ? setState({ tray: { kind: "allies", body } }) : sendAction(key, "invoke", body));
  return guardedButton(JSON.stringify([hero.id, body, attributes]), { ...attributes, "aria-label": `Use ${power.name}`, click }, ...words);
}
