// How things stand: tokens, the turn, harm, and the story so far.

import { byId, chip, make, redraw } from "../dom.js";
import { state, takeSeat } from "./state.js";

export function drawHero(hero) {
  if (state.isFalling) return;
  const { turns, feed } = state.table;
  redraw(byId("header"), [hero.name, hero.tokens, hero.words], () => [
    make("h1", {}, make("button", { class: "who", title: "Change hero", click: () => takeSeat(null) }, hero.name)),
    make("p", { class: "tokens" }, make("b", {}, hero.tokens), ` ${hero.words.token}${hero.tokens === 1 ? "" : "s"}`),
  ]);
  const isMine = turns?.current === hero.name;
  redraw(byId("state"), [turns, isMine, hero.badges], () => [
    turns?.is_settled && turns.current && chip(`${isMine ? "Your" : `${turns.current}'s`} turn · round ${turns.round}`, isMine ? "mine" : ""),
    hero.badges.map((words) => chip(words, "hurt")),
  ]);
  redraw(byId("conditions"), hero.conditions, (conditions) =>
    conditions.map(({ words, meaning }) => make("p", {}, make("b", { class: "hurt" }, words), make("small", {}, meaning))),
  );
  redraw(byId("guide-lines"), state.table.guides[hero.guide], (lines) => lines.map((line) => make("li", {}, line)));
  redraw(byId("feed"), feed.flatMap((item) => item.story), (lines) =>
    lines.map(({ name, words }) => make("li", {}, make("b", {}, name), ` ${words}`)),
  );
}
