// The header, the party and the story.

import { byId, chip, element, formatCount, formatCounter, redraw } from "../dom.js";
import { state, selectHero } from "./state.js";

export function healthBar({ health: { fraction } }) {
  if (fraction === null) return null;
  const fill = element("i", { class: fraction > 0.5 ? "good" : "bad" });
  fill.style.width = `${fraction * 100}%`;
  return element("span", { class: "meter" }, fill);
}

const statusChips = ({ badges, health, helpful }) => (badges.length ? badges.map((words) => chip(words, words.startsWith("hp ") ? "" : helpful.includes(words) ? "good" : "hurt")) : [chip(health.words)]);

export function drawHeroStatus(hero) {
  if (state.isAnimating) return;
  const { turns, feed, scene } = state.table;
  redraw(byId("header"), [hero.name, hero.tokens, hero.words], () => [
    element("h1", {}, element("button", { class: "who", title: "Change hero", click: () => selectHero(null) }, hero.name)),
    element("p", { class: "tokens" }, element("b", {}, hero.tokens), ` ${hero.words.token}${hero.tokens === 1 ? "" : "s"}`),
  ]);
  redraw(byId("state"), [hero.health, hero.badges], () => [healthBar(hero), statusChips(hero)]);
  const turn = turns?.is_settled && turns.current && `${hero.has_turn ? "Your" : `${turns.current}'s`} turn · round ${turns.round}`;
  byId("scene").textContent = turn || scene || document.title;
  drawParty();
  redraw(byId("guide-lines"), state.table.guides[hero.guide], (lines) => lines.map((line) => element("li", {}, line)));
  redraw(byId("feed"), feed.flatMap((item) => item.story), (lines) =>
    lines.length ? lines.map(({ name, words }) => element("li", {}, element("b", {}, name), ` ${words}`)) : element("li", {}, "Nothing has happened yet."),
  );
}

function drawParty() {
  const { characters, turns, counters, foe_conditions: conditions, foes, no_foe_words: noFoe } = state.table;
  const member = (name, aside, ...status) =>
    element("div", { class: "card member", "aria-current": name === turns?.current }, element("div", { class: "row" }, element("b", {}, name), element("small", {}, aside)), element("p", { class: "state" }, status));
  const heroes = characters.map(({ name, tokens, words, health, badges, helpful }) => ({ name, tokens: formatCount(tokens, words.token), health, badges, helpful }));
  redraw(byId("tab-party"), [heroes, turns, counters, conditions, foes, noFoe], () => [
    element("h2", {}, "The party"),
    heroes.map((hero) => member(hero.name, hero.tokens, healthBar(hero), ...statusChips(hero))),
    element("h2", {}, "Foes"),
    foes.length ? foes.map((name) => member(name, "", ...conditions[name].map((words) => chip(words, "hurt")))) : element("small", {}, noFoe),
    element("p", {}, Object.entries(counters).map(([name, counter]) => chip(`${name} ${formatCounter(counter)}`))),
  ]);
}
