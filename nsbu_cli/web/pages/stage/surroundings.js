// What is around the show, and gives way to it: the scene's title, clocks, the turn and the heroes.

import { dieShape } from "../dice.js";
import { byId, chip, countWords, make, redraw } from "../dom.js";

const ROW = 6;

export const sceneTitle = (table) => table.scene ?? table.feed.find((item) => item.command === "note")?.text;

// The number that tells one goblin from the next is kept.
export function shortName(name, room) {
  const letters = [...name];
  if (letters.length <= room) return name;
  const number = name.match(/ \d{1,3}$/)?.[0] ?? "";
  return `${letters.slice(0, room - 1 - number.length).join("").trim()}…${number}`;
}

export function drawSurroundings(table) {
  const { turns, characters } = table;
  redraw(byId("title"), sceneTitle(table), (note) => note ?? ["Never stop ", make("b", {}, "blowing up")]);
  redraw(byId("turns"), turns, () =>
    turns?.is_settled && [
      make("span", { class: "round" }, `Round ${turns.round}`),
      make("b", { "aria-current": true }, shortName(turns.current, 20)),
      turns.next && make("span", {}, `then ${shortName(turns.next, 16)}`),
    ],
  );
  redraw(byId("clocks"), table.counters, (counters) => Object.entries(counters).map(clock));
  const rows = characters.length > ROW ? 2 : 1;
  byId("heroes").style.setProperty("--columns", Math.ceil(characters.length / rows) || 1);
  byId("heroes").classList.toggle("many", rows > 1);
  redraw(byId("heroes"), [characters, turns?.current], () => characters.map((hero) => heroCard(hero, turns)));
}

// A dial that fills as the counter nears its maximum.
function clock([name, count]) {
  const dial = count.max > 0 && make("i", { class: count.value === count.max ? "full" : "" });
  if (dial) dial.style.setProperty("--filled", `${(100 * count.value) / count.max}%`);
  return make("span", {}, dial, `${shortName(name.replace(/-/g, " "), 14)} ${countWords(count)}`);
}

function heroCard(hero, turns) {
  const size = (button) => Number(button.die.slice(1));
  const grown = hero.buttons.filter((each) => each.is_die && size(each) > 4).sort((one, other) => size(other) - size(one));
  const die = (each) => make("span", { class: "grown" }, dieShape(each.die, size(each)), make("span", {}, each.check));
  const counter = ([name, count]) => chip(`${shortName(name, 8)} ${countWords(count)}`);
  const harm = (kinds) => hero.conditions.filter(({ kind }) => kinds.includes(kind)).map(({ words }) => chip(shortName(words.replace(/ injury$/, ""), 16), "hurt"));
  const counters = Object.entries(hero.counters).sort(([one], [other]) => (other === "hp") - (one === "hp")).map(counter);
  const standing = hero.away ? "away" : hero.out ? "out" : hero.is_down && "down";
  const tokens = make("span", { class: "coin", role: "img", "aria-label": `${hero.tokens} tokens` }, hero.tokens);
  return make(
    "section",
    { class: `hero ${standing || ""} ${hero.name === turns?.current ? "current" : ""}` },
    make("h3", {}, make("span", {}, hero.name), tokens),
    // Those that do not fit are left out, so the gravest come first.
    make("div", { class: "chips" }, standing ? chip(hero.conditions.find(({ kind }) => kind === "hp")?.words ?? (hero.out ? "saved, but out" : standing), "standing") : [harm(["injury"]), counters.slice(0, 1), grown.map(die), harm(["stress", "wound"]), counters.slice(1)]),
  );
}
