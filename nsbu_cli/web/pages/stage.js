// The table for a room to watch. Changes are played one after another, so none spoils the last.

import { byId, chip, fill, make, pause, redraw } from "./dom.js";
import { diceSeen, dieShape, showRoll, toneOf } from "./dice.js";
import { follow } from "./link.js";

const LONGEST_QUEUE = 3;
const LINGER_MS = 1200;
const queue = [];
let isPlaying = false;
let shownId;
let shownRoll = null;

const isShow = (item) => !item.undone && (item.rolls.length > 0 || item.dice || item.command === "note");

async function playQueue() {
  isPlaying = true;
  while (queue.length) {
    const [table, change] = queue.shift();
    const isLive = Boolean(change && isShow(change)) && queue.length < LONGEST_QUEUE;
    await drawShow(table, isLive ? change : table.feed.find(isShow), isLive);
    drawHeroes(table);
    drawTurns(table.turns);
    if (isLive && queue.length) await pause(LINGER_MS);
  }
  isPlaying = false;
}

async function drawShow(table, item, isLive) {
  const id = table.recap ? `night ${table.recap.night}` : (item?.id ?? null);
  if (id === shownId) return;
  shownId = id;
  const show = byId("show");
  const title = (words) => make("h2", { class: "title" }, words);
  if (table.recap) {
    fill(show, title(`That's a wrap: night ${table.recap.night}`), make("div", { class: "cards" }, table.recap.awards.map(awardCard)));
  } else if (!item) {
    fill(show, title("Roll something"));
  } else if (item.dice) {
    const { character, total, working, label } = item.dice;
    fill(show, heading(character, label ?? item.dice.expression), make("b", { class: "total" }, String(total)), make("p", { class: "note" }, working));
  } else if (!item.rolls.length) {
    fill(show, title(item.text));
  } else if (item.rolls.length > 1 && !item.rolls[0].against) {
    fill(show, heading("Everyone", item.rolls[0].label), make("div", { class: "cards" }, item.rolls.map(rollCard)));
  } else {
    const [roll, rival] = item.rolls;
    const place = make("div", { class: "roll" });
    const versus = rival ? ` vs ${rival.character}'s ${rival.label}` : "";
    fill(show, heading(roll.character, roll.label + versus), make("p", { class: "note" }, roll.note), place);
    const seen = isLive ? diceSeen(roll, shownRoll, item.opens) : Infinity;
    shownRoll = roll;
    return showRoll(place, roll, seen);
  }
  byId("spoken").textContent = show.innerText;
}

const heading = (who, what) => make("h2", { class: "heading" }, make("b", {}, who), ` ${what}`);

function rollCard(roll) {
  const dice = roll.chain.map((link) => dieShape(link.die, link.value, link.blew_up));
  return make(
    "div",
    { class: `card ${toneOf(roll)}` },
    make("h3", {}, roll.character),
    make("div", { class: "small-chain" }, dice),
    make("p", { class: "verdict" }, make("strong", {}, `${roll.total} ${roll.verdict}`)),
  );
}

function awardCard({ title, name, deed }) {
  return make("div", { class: "card award" }, make("small", {}, title), make("h3", {}, name), make("p", {}, deed));
}

function drawHeroes(table) {
  const present = table.characters.filter((hero) => !hero.away);
  redraw(byId("heroes"), [present, table.turns?.current], () =>
    present.map((hero) => {
      const dice = hero.buttons.filter((each) => each.is_die).map((each) =>
        make("li", { "aria-label": `${each.label} ${each.die}` }, dieShape(each.die, each.die.slice(1)), each.check),
      );
      const counters = Object.entries(hero.counters ?? {}).map(([name, { value, max }]) =>
        make("span", { class: "chip" }, `${name} ${value}${max === undefined ? "" : `/${max}`}`),
      );
      const tokens = make("span", { class: "coin", role: "img", "aria-label": `${hero.tokens} tokens` }, String(hero.tokens));
      return make(
        "section",
        { class: `hero ${hero.name === table.turns?.current ? "current" : ""}` },
        make("h3", {}, make("span", {}, hero.name), tokens),
        make("ul", {}, dice),
        make("div", { class: "chips" }, hero.conditions.map(({ words }) => chip(words, "hurt")), counters),
      );
    }),
  );
}

function drawTurns(turns) {
  redraw(byId("turns"), turns, () =>
    turns && [
      make("li", { class: "round" }, `Round ${turns.round}`),
      ...turns.order.map(({ character }) => make("li", { "aria-current": character === turns.current }, character)),
    ],
  );
}

follow(
  (table, changes) => {
    for (const change of changes.length ? changes : [null]) queue.push([table, change]);
    if (!isPlaying) playQueue();
  },
  (trouble) => (byId("link").textContent = trouble ?? ""),
);
