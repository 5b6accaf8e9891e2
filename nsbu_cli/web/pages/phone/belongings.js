// Counters and effects.

import { byId, countWords, make, redraw } from "../dom.js";
import { change, state } from "./state.js";
import { tap } from "./taps.js";
import { guardedButton } from "./thumb.js";

export function drawBelongings(hero) {
  if (state.isFalling) return;
  const [names, locked] = [Object.keys(hero.counters), new Map(Object.entries(hero.locked_counters))];
  // A row outlasts a change of its value, and so does an amount that is being typed into it.
  redraw(byId("counters"), [hero.id, names, [...locked]], () => names.map((name) => counterRow(hero.id, name, locked.get(name))));
  byId("counters").querySelectorAll("b").forEach((value, place) => {
    value.textContent = countWords(hero.counters[names[place]]);
  });
  redraw(byId("powers"), [hero.id, hero.powers, hero.roll?.id], () => hero.powers.map((power) => powerRow(hero, power)));
  const browse = () => change({ tray: { kind: "shop" } });
  redraw(byId("shop"), hero.shop.length > 0, (isOpen) => isOpen && make("button", { click: browse }, "Buy an ability"));
}

function counterRow(seat, name, whyLocked) {
  const row = (...controls) => make("div", { class: "row counter" }, make("span", {}, `${name} `, make("b"), whyLocked && make("small", {}, whyLocked)), ...controls);
  if (whyLocked) return row();
  const amount = make("input", { type: "number", inputmode: "numeric", min: 1, placeholder: "1", "aria-label": `${name}: how much` });
  const step = (sign, words) => {
    const click = async (key) => {
      if (!amount.reportValidity()) return;
      const typed = amount.value;
      // Steps of one are tapped quickly on purpose, and so each counts.
      if (await tap(typed ? key : null, "track", { name, by: sign * Number(typed || 1) })) {
        if (amount.value === typed) amount.value = "";
      }
    };
    return guardedButton(`track ${seat} ${name} ${sign}`, { "aria-label": `${name} ${words}`, click }, sign < 0 ? "−" : "+");
  };
  return row(step(-1, "down"), amount, step(1, "up"));
}

function powerRow(hero, power) {
  const use = ["alone", "after"].includes(power.use) && useButton(hero, power, {}, "Use");
  return make("div", { class: "row" }, make("span", {}, make("b", {}, power.name), make("small", {}, power.words)), use);
}

// One that is for an ally first asks for whom.
export function useButton(hero, power, attributes, ...words) {
  const body = power.use === "after" ? { name: power.name, roll: hero.roll?.id } : { name: power.name };
  const click = (key) => (power.allies ? change({ tray: { kind: "allies", body } }) : tap(key, "invoke", body));
  return guardedButton(JSON.stringify([hero.id, body, attributes]), { ...attributes, "aria-label": `Use ${power.name}`, click }, ...words);
}
