// The hero's name, tokens, turn and conditions, the guide, and the feed of recent events.

import { byId, chip, element, redraw } from "../dom.js";
import { state, selectHero } from "./state.js";

export function drawHeroStatus(hero) {
  if (state.isAnimating) return;
  const { turns, feed } = state.table;
  redraw(byId("header"), [hero.name, hero.tokens, hero.words], () => [
    element("h1", {}, element("button", { class: "who", title: "Change hero", click: () => selectHero(null) }, hero.name)),
    element("p", { class: "tokens" }, element("b", {}, hero.tokens), ` ${hero.words.token}${hero.tokens === 1 ? "" : "s"}`),
  ]);
  const isMine = turns?.current === hero.name;
  redraw(byId("state"), [turns, isMine, hero.badges], () => [
    turns?.is_settled && turns.current && chip(`${isMine ? "Your" : `${turns.current}'s`} turn · round ${turns.round}`, isMine ? "mine" : ""),
    hero.badges.map((words) => chip(words, "hurt")),
  ]);
  redraw(byId("conditions"), hero.conditions, (conditions) =>
    conditions.map(({ words, meaning }) => element("p", {}, element("b", { class: "hurt" }, words), element("small", {}, meaning))),
  );
  redraw(byId("guide-lines"), state.table.guides[hero.guide], (lines) => lines.map((line) => element("li", {}, line)));
  redraw(byId("feed"), feed.flatMap((item) => item.story), (lines) =>
    lines.map(({ name, words }) => element("li", {}, element("b", {}, name), ` ${words}`)),
  );
}
