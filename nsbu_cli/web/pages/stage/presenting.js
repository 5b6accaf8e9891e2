// Drawing a showing, as large as there is room for.

import { dieShape, drawRoll, spokenWords } from "../dice.js";
import { byId, fill, make } from "../dom.js";
import { sounds } from "./sound.js";
import { shortName } from "./surroundings.js";

const CROWD = 12; // With more cards than this, each has only a name and a result.
const SMALLEST_SCALE = 0.4;

const title = (words) => make("h2", { class: "title" }, shortName(words, 200));
const heading = ([who, what]) => make("h2", { class: "heading" }, make("b", {}, shortName(who, 44)), ` ${shortName(what, 70)}`);
const note = (words) => words && make("p", { class: "note" }, shortName(words, 140));
const result = (told) => told && make("h2", { class: `winner ${told.tone}` }, shortName(told.words, 44));
const banners = (all = []) => make("div", { class: "banners" }, all.map(({ words, tone }) => make("h2", { class: `banner ${tone}` }, shortName(words, 80))));

const PARTS = {
  title: ({ words }) => title(words),
  news: (showing) => note(showing.note),
  dice: (dice) => [heading(dice.heading), make("b", { class: "total" }, dice.total), note(dice.note)],
  roll: (showing, place) => [heading(showing.heading), note(showing.note), place(showing.roll, 12)],
  contest(showing, place) {
    const side = (roll) => make("section", { class: "side" }, heading([shortName(roll.character, 24), roll.label]), place(roll, 6));
    const [first, second] = showing.sides.map(side);
    return [make("div", { class: "sides" }, first, make("b", { class: "versus" }, "vs"), second), result(showing.result), note(showing.note)];
  },
  cards(showing) {
    const isCrowd = showing.cards.length > CROWD;
    const cards = make("div", { class: `cards ${isCrowd ? "crowd" : ""}` }, showing.cards.map((each) => card(each, isCrowd)));
    return [heading(showing.heading), make("p", { class: "facts" }, showing.facts), note(showing.note), cards, result(showing.result)];
  },
  awards({ night, awards, story, ending }) {
    const award = ({ title: prize, name, deed }) =>
      make("div", { class: "card award" }, make("small", {}, prize), make("h3", {}, shortName(name, 18)), make("p", {}, shortName(deed, 50)));
    const room = story.length > 6 ? 60 : 150;
    const line = ({ name, words }) => make("li", {}, make("b", {}, shortName(name, 18)), ` ${shortName(words, room)}`);
    return [
      title(`That's a wrap: night ${night}`),
      make("ul", { class: "story ending" }, ending.map((words) => make("li", {}, shortName(words, room)))),
      make("div", { class: "cards" }, awards.map(award)),
      make("ul", { class: "story deeds" }, story.slice(0, CROWD).map(line)),
    ];
  },
};

// With a `pace`, its dice fall. It resolves when the verdict is up.
export async function present(showing, heroes, pace) {
  const show = byId("show");
  const falls = [];
  const place = (roll, perRow) => {
    const node = make("div", { class: "roll" });
    const fall = drawRoll(node, withCatchphrase(roll, heroes), perRow);
    falls.push(() => fall(roll.fallen, { pace, sounds }));
    return node;
  };
  show.dataset.kind = showing.kind;
  fill(show, PARTS[showing.kind](showing, place), banners(showing.banners));
  fit();
  if (pace) {
    show.classList.add("falling");
    await Promise.all(falls.map((fall) => fall()));
    show.classList.remove("falling");
    sounds.verdict(["good", "bad"].find((tone) => show.querySelector(".changed, .winner, .outcome, .banner")?.classList.contains(tone)));
  }
  byId("spoken").textContent = showing.roll ? spokenWords(showing.roll) : show.innerText;
}

// Everything in the show is sized in ems, so one font size scales it all.
export function fit() {
  const [main, show] = [byId("main"), byId("show")];
  if (show.classList.contains("falling")) return;
  for (let scale = 1; scale >= SMALLEST_SCALE; scale -= 0.04) {
    show.style.fontSize = `${scale}rem`;
    if (show.offsetHeight <= main.clientHeight) break;
  }
}

function withCatchphrase(roll, heroes) {
  const words = heroes.find((hero) => hero.name === roll.character)?.catchphrase;
  const isLong = roll.moments.some((moment) => moment.kind === "chain");
  return words && isLong ? { ...roll, moments: [...roll.moments, { kind: "catchphrase", words: `“${words}”` }] } : roll;
}

function card({ name, chain, total, verdict, passed, tone, asides, is_changed: isChanged }, isCrowd) {
  const mark = { true: "✔", false: "✘", null: verdict }[passed];
  return make(
    "div",
    { class: `card ${tone} ${isChanged ? "changed" : ""}` },
    make("h3", {}, shortName(name, isCrowd ? 16 : 18)),
    !isCrowd && make("div", { class: "small-chain" }, chain.map((link) => dieShape(link.die, link.value, link.blew_up))),
    make("p", { class: "result" }, `${total ?? ""} ${isCrowd ? mark : verdict}`),
    asides && make("small", {}, shortName(asides, 30)),
  );
}
