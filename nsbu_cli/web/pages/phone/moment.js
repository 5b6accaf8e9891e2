// The hero's turn, rest, free picks and ending.

import { byId, captioned, element, redraw } from "../dom.js";
import { setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

// A request that was not in the list before brings the player back to the first tab.
export const requestsOf = (hero) => [hero?.call?.id, ...["has_turn", "death_save", "rest", "ending"].filter((key) => hero?.[key])].filter(Boolean);

export function serverButton(hero, { words, about, route, body, is_off: isOff }, kind = "tile") {
  const click = (key) => sendAction(key, route, body);
  return guardedButton(JSON.stringify([hero.id, route, body, about]), { class: kind, isOff, click }, captioned(words, about));
}

export const shopButton = (words, kind) => element("button", { class: kind, click: () => setState({ tray: { kind: "shop" } }) }, words);

const card = (title, ...children) => element("div", { class: "card stack" }, title && element("h2", {}, title), children);
const list = (lines, kind) => element("ul", { class: kind }, lines.map((line) => element("li", {}, line)));

export function drawMoment(hero) {
  if (state.isAnimating) return;
  const { turns } = state.table;
  const { end_turn: endTurn, rest, ending, reminder, free_picks: picks } = hero;
  const [isAsked, mayBuy] = [Boolean(hero.call || hero.death_save), hero.shop.length > 0];
  redraw(byId("now"), [hero.id, turns, endTurn, rest, ending, reminder, picks, isAsked, mayBuy], () => {
    const cards = [
      ending && card(ending.title, list(ending.lines), list(ending.awards, "awards")),
      turns?.is_settled && turnCard(hero, turns),
      rest && card("Short rest", element("p", {}, rest.words), rest.hit_die && serverButton(hero, rest.hit_die, "primary")),
      picks > 0 && !isAsked && mayBuy && shopButton(`Pick ${picks} free ${picks === 1 ? "ability" : "abilities"}`, "primary"),
      reminder && element("p", { class: "card" }, reminder),
    ].filter(Boolean);
    const waiting = !cards.length && !isAsked && element("p", { class: "idle" }, "When the GM calls for a roll, it shows here.");
    const shop = mayBuy && !picks && !isAsked && shopButton("Buy an ability");
    return [cards, (waiting || shop) && element("div", { class: "row" }, waiting, shop)];
  });
}

// The order starts with whoever is up, so that the turns that come next are in sight.
function turnCard(hero, { order, current, next, round, skipped }) {
  const names = order.map((turn) => turn.character);
  const start = Math.max(names.indexOf(current), 0);
  const place = (name) => element("li", { class: name === hero.name ? "chip me" : "chip", "aria-current": name === current }, skipped.includes(name) ? element("s", {}, name) : name);
  return element(
    "div",
    { class: `card stack turn${hero.has_turn ? " mine" : ""}` },
    element(
      "div",
      { class: "row" },
      element("div", {}, element("h2", {}, hero.has_turn ? "Your turn" : current ? `${current}'s turn` : "Taking turns"), element("small", {}, `Round ${round}`, next === hero.name && " · you are next")),
      hero.end_turn && serverButton(hero, hero.end_turn, "primary"),
    ),
    element("ol", { class: "order", "aria-label": "Turn order" }, [...names.slice(start), ...names.slice(0, start)].map(place)),
  );
}
