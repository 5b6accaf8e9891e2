// Draws the stage's main panel, scaled to fit the screen.

import { dieShape, drawRoll, describeRollAloud } from "../dice.js";
import { byId, setChildren, element, sleep } from "../dom.js";
import { sounds } from "./sound.js";
import { truncate } from "./status-bars.js";

const MAX_FULL_CARDS = 12; // With more cards than this, each has only a name and a result.
const DROP_MS = 450;
const SMALLEST_SCALE = 0.4;

const title = (words) => element("h2", { class: "title" }, truncate(words, 200));
const heading = ([who, what]) => element("h2", { class: "heading" }, element("b", {}, truncate(who, 44)), ` ${truncate(what, 70)}`);
const facts = (words) => words && element("p", { class: "facts" }, words);
const note = (words) => words && element("p", { class: "note" }, truncate(words, 140));
const result = (outcome) => outcome && element("h2", { class: `winner ${outcome.tone}` }, truncate(outcome.words, 44));
const banners = (all = []) => element("div", { class: "banners" }, all.map(({ words, tone }) => element("h2", { class: `banner ${tone}` }, truncate(words, 80))));

const PANEL_RENDERERS = {
  title: ({ words }) => title(words),
  news: (panel) => [panel.heading && element("h2", { class: "heading" }, truncate(panel.heading[0], 110)), note(panel.note)],
  dice: (dice) => [heading(dice.heading), element("b", { class: "total" }, dice.total), note(dice.note)],
  roll: (panel, rollElement) => [heading(panel.heading), facts(panel.facts), note(panel.note), rollElement(panel.roll, 12)],
  contest(panel, rollElement) {
    const side = (roll) => element("section", { class: "side" }, heading([truncate(roll.character, 24), roll.label]), rollElement(roll, 6));
    const [first, second] = panel.sides.map(side);
    return [element("div", { class: "sides" }, first, element("b", { class: "versus" }, "vs"), second), result(panel.result), note(panel.note)];
  },
  cards(panel) {
    const isCrowd = panel.cards.length > MAX_FULL_CARDS;
    const cards = element("div", { class: `cards ${isCrowd ? "crowd" : ""}` }, panel.cards.map((each) => card(each, isCrowd)));
    return [heading(panel.heading), facts(panel.facts), note(panel.note), cards, result(panel.result)];
  },
  awards({ night, awards, story, ending }) {
    const award = ({ title: prize, name, deed }) =>
      element("div", { class: "card award" }, element("small", {}, prize), element("h3", {}, truncate(name, 18)), element("p", {}, truncate(deed, 50)));
    const maxLength = story.length > 6 ? 60 : 150;
    const line = ({ name, words }) => element("li", {}, element("b", {}, truncate(name, 18)), ` ${truncate(words, maxLength)}`);
    return [
      title(`That's a wrap: session ${night}`),
      element("ul", { class: "story ending" }, ending.map((words) => element("li", {}, truncate(words, maxLength)))),
      element("div", { class: "cards" }, awards.map(award)),
      element("ul", { class: "story deeds" }, story.slice(0, MAX_FULL_CARDS).map(line)),
    ];
  },
};

// Animates the dice if `pace` is given, on the cards too of those named in `falling`. Resolves when the verdict is visible.
export async function showPanel(panel, heroes, pace, falling = []) {
  const show = byId("show");
  const animations = [];
  const rollElement = (roll, perRow) => {
    const node = element("div", { class: "roll" });
    const animate = drawRoll(node, withCatchphrase(roll, heroes), perRow);
    animations.push(() => animate(roll.fallen, { pace, sounds }));
    return node;
  };
  show.dataset.kind = panel.kind;
  setChildren(show, PANEL_RENDERERS[panel.kind](panel, rollElement), banners(panel.banners));
  fitPanel();
  show.querySelectorAll(".card").forEach((node, place) => {
    if (falling.includes(panel.cards?.[place].name)) animations.push(() => dropCard(node));
  });
  if (pace) {
    show.classList.add("falling");
    await Promise.all(animations.map((animate) => animate()));
    show.classList.remove("falling");
    sounds.verdict(["good", "bad"].find((tone) => show.querySelector(".changed, .winner, .outcome, .banner")?.classList.contains(tone)));
  }
  byId("spoken").textContent = panel.roll ? describeRollAloud(panel.roll) : show.innerText;
}

async function dropCard(node) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  node.animate({ transform: ["translateY(-3em) rotate(-8deg)", "none"], opacity: [0, 1] }, { duration: DROP_MS, easing: "ease-in" });
  await sleep(DROP_MS);
}

// Everything in the panel is sized in ems, so one font size scales it all.
export function fitPanel() {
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

function card({ name, chain, bonus, total, verdict, passed, tone, asides, is_changed: isChanged }, isCrowd) {
  const mark = { true: "✔", false: "✘", null: verdict }[passed];
  return element(
    "div",
    { class: `card ${tone} ${isChanged ? "changed" : ""}` },
    element("h3", {}, truncate(name, isCrowd ? 16 : 18)),
    !isCrowd && element("div", { class: "small-chain" }, chain.map((step) => dieShape(step.die, step.value, step.blew_up))),
    !isCrowd && bonus && element("small", { class: "bonus" }, bonus),
    element("p", { class: "result" }, `${total ?? ""} ${isCrowd ? mark : verdict}`),
    asides && element("small", {}, truncate(asides, 60)),
  );
}
