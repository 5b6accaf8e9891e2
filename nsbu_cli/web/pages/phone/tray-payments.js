// The tray's views that spend tokens: on a friend's roll, and in the shop.

import { captioned, element, formatCount } from "../dom.js";
import { abilityLabel, groupAbilities, skillPicker } from "./join-form.js";
import { setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

const closingWarning = ({ roll }) => roll && element("p", { class: "hurt" }, roll.closing_words);

export function helpRequestsFor(hero) {
  return state.table.characters.flatMap(({ roll }) =>
    (roll?.choices ?? []).filter((choice) => choice.body.from === hero.name).map((choice) => ({ roll, choice })),
  );
}

export function helpRequests(hero) {
  const requests = helpRequestsFor(hero);
  const button = ({ roll, choice: { route, body, payer_words: words } }) => {
    const click = async (key) => {
      const helped = await sendAction(key, route, body);
      if (helped) setState({ tray: { kind: "helped", roll: helped, seen: roll.chain.length } });
    };
    return guardedButton(JSON.stringify(body), { class: "way-out", click }, captioned(`Pay for ${roll.character}'s ${roll.label}`, words));
  };
  return requests.length > 0 && { title: "Help a friend", facts: [requests, hero.roll?.label], choices: () => [closingWarning(hero), requests.map(button)] };
}

export function shop(hero) {
  const row = (ability) => {
    const { name } = ability;
    const skill = skillPicker(ability);
    const cost = ability.cost ?? state.table.listings[name].cost;
    const price = cost ? formatCount(cost, "token") : "free";
    const click = (key) => sendAction(key, "buy", { name, on: skill?.value });
    const buy = guardedButton(`buy ${hero.id} ${name}`, { class: "way-out", "aria-label": `Buy ${name} for ${price}`, click }, price);
    return element("div", { class: "row" }, element("div", {}, abilityLabel(name), skill), buy);
  };
  return hero.shop.length > 0 && { title: "Buy an ability", facts: [hero.shop, hero.roll?.label], choices: () => [closingWarning(hero), groupAbilities(hero.shop, row)] };
}
