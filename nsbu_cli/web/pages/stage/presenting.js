// Drawing a showing, as large as there is room for.

import { diceSeen, dieShape, drawRoll, spokenWords, toneOf } from "../dice.js";
import { byId, counted, fill, make } from "../dom.js";
import { sounds } from "./sound.js";
import { sceneTitle, shortName } from "./surroundings.js";

const CROWD = 12; // With more cards than this, each has only a name and a result.
const MOST_CARDS = 60;
const SMALLEST_SCALE = 0.4;

// With a `change`, its dice fall. It resolves when the verdict is up.
export async function present(showing, table, { before, change, pace }) {
  const show = byId("show");
  const rolls = showing?.rolls ?? [];
  const falls = [];
  const place = (roll, settings) => {
    const node = make("div", { class: "roll" });
    falls.push([roll, drawRoll(node, withShouts(roll, table), settings)]);
    return node;
  };
  if (!showing) fill(show, title(clipped(sceneTitle(table) ?? "Roll something", 200)));
  else if (showing.recap) fill(show, awards(showing.recap));
  else if (showing.call) fill(show, board(showing.call));
  else if (showing.dice) fill(show, plainDice(showing.dice));
  else if (showing.isContest) fill(show, contest(rolls[0], rolls[1] ?? rolls[0].against, place));
  else if (rolls.length > 1 || showing.isMixed) fill(show, group(showing, table, change));
  else fill(show, heading(rolls[0].character, aimed(rolls[0].label, rolls[0].target)), note(rolls[0].note), place(rolls[0], { perRow: 12 }));
  fit();

  show.classList.add("falling");
  const moved = (roll) => change?.rolls.some((each) => each.character === roll.character);
  const earlier = (roll) => before?.rolls?.find((each) => each.character === roll.character);
  const seen = (roll) => (moved(roll) ? diceSeen(roll, earlier(roll), change.opens) : Infinity);
  await Promise.all(falls.map(([roll, fall]) => fall(seen(roll), { pace, sounds })));
  show.classList.remove("falling");
  if (change) sounds.verdict(["good", "bad"].find((tone) => show.querySelector(".changed, .winner, .outcome")?.classList.contains(tone)));
  byId("spoken").textContent = rolls.length === 1 ? spokenWords(rolls[0]) : show.innerText;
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

const clipped = (text, room) => (text.length > room ? `${[...text].slice(0, room - 1).join("")}…` : text);
const title = (words) => make("h2", { class: "title" }, words);
const heading = (who, what) => make("h2", { class: "heading" }, make("b", {}, shortName(who, 44)), ` ${what}`);
const aimed = (label, target) => (target ? `${label} at ${shortName(target, 24)}` : label);
const note = (words) => words && make("p", { class: "note" }, clipped(words, 140));

// The room is told more loudly than a phone.
function withShouts(roll, table) {
  const words = table.characters.find((hero) => hero.name === roll.character)?.catchphrase;
  const isLong = roll.moments?.some((moment) => moment.kind === "chain");
  const shouts = [
    roll.harm === "injury" && { kind: "disaster", words: `${roll.injury} injury` },
    words && isLong && { kind: "catchphrase", words: `“${words}”` },
  ];
  return { ...roll, moments: [...(roll.moments ?? []), ...shouts.filter(Boolean)], details: roll.details ?? [] };
}

function board({ words, note: about, outcome, passed, rows }) {
  const verdictOf = ({ state, passed: hasPassed }) => ({ waiting: "…", skipped: "let off" })[state] ?? { true: "pass", false: "fail", null: "" }[hasPassed];
  const cardOf = (row) => card({ ...row, chain: [], verdict: verdictOf(row) }, { isCrowd: rows.length > CROWD, asides: [] });
  const isSettled = rows.every((row) => row.state !== "waiting");
  return [
    make("h2", { class: "heading" }, make("b", {}, isSettled ? "" : "Roll "), clipped(words, 90)),
    note(about),
    make("div", { class: `cards ${rows.length > CROWD ? "crowd" : ""}` }, rows.slice(0, MOST_CARDS).map(cardOf)),
    passed !== null && make("h2", { class: `winner ${toneOf({ passed })}` }, outcome.replace(/.*so /, "")),
  ];
}

function plainDice({ character, expression, label, total, working }) {
  return [heading(character, clipped(label ?? expression, 60)), make("b", { class: "total" }, total), note(working)];
}

function contest(first, second, place) {
  const winner = first.passed ? first : second;
  const tone = Boolean(first.villain) === Boolean(second.villain) ? "" : toneOf(winner);
  const side = (roll) =>
    make(
      "section",
      { class: "side" },
      make("h2", { class: "heading" }, make("b", {}, shortName(roll.character, 24)), ` ${roll.label}`),
      place({ ...roll, verdict: roll === winner ? "wins" : "loses", against: null, dc: null }, { tone: roll === winner ? tone : "beaten", perRow: 6 }),
    );
  return [
    make("div", { class: "sides" }, side(first), make("b", { class: "versus" }, "vs"), side(second)),
    make("h2", { class: `winner ${tone}` }, `${shortName(winner.character, 36)} wins`),
    note(first.note),
  ];
}

function group({ rolls, isMixed, isForTurns }, table, change) {
  const shared = (key) => (rolls.every((roll) => roll[key] === rolls[0][key]) ? rolls[0][key] : null);
  const [label, dc] = [shared("label"), shared("dc")];
  const judged = rolls.filter((roll) => roll.passed !== null);
  const facts = [
    isForTurns && "for the turn order",
    dc !== null && `DC ${dc}`,
    judged.length > 0 && `${judged.filter((roll) => roll.passed).length} of ${judged.length} ${shared("is_attack") ? "hit" : "pass"}`,
    rolls.length > MOST_CARDS && `${rolls.length - MOST_CARDS} more are in the log`,
  ];
  const isCrowd = rolls.length > CROWD;
  const isChanged = (roll) => change?.opens === false && change.rolls.some((each) => each.character === roll.character);
  const cardOf = (roll) => card(roll, { isCrowd, isChanged: isChanged(roll), asides: [!label && roll.label, dc === null && roll.dc !== null && `DC ${roll.dc}`, roll.damage > 0 && `${roll.damage} damage`] });
  return [
    isMixed ? heading(`${rolls.length} rolls`, "at once") : heading(whoRolled(rolls, table), aimed(label ?? "", shared("target"))),
    make("p", { class: "facts" }, facts.filter(Boolean).join(" · ")),
    note(shared("note")),
    make("div", { class: `cards ${isCrowd ? "crowd" : ""}` }, rolls.slice(0, MOST_CARDS).map(cardOf)),
  ];
}

function whoRolled(rolls, table) {
  const villains = rolls.filter((roll) => roll.villain).length;
  const heroes = rolls.length - villains;
  const isIn = (hero) => rolls.some((roll) => roll.character === hero.name);
  const areAll = table.characters.every((hero) => hero.away || isIn(hero));
  const ours = areAll ? "All the heroes" : `${heroes} ${heroes === 1 ? "hero" : "heroes"}`;
  return [heroes && ours, villains && counted(villains, "villain")].filter(Boolean).join(" and ");
}

function card(roll, { isCrowd, isChanged, asides }) {
  const dice = roll.chain.map((link) => dieShape(link.die, link.value, link.blew_up));
  const mark = { true: "✔", false: "✘", null: "" }[roll.passed];
  return make(
    "div",
    { class: `card ${toneOf(roll)} ${isChanged ? "changed" : ""}` },
    make("h3", {}, shortName(roll.character, isCrowd ? 16 : 18)),
    !isCrowd && make("div", { class: "small-chain" }, dice),
    make("p", { class: "result" }, `${roll.total ?? ""} ${isCrowd ? mark : roll.verdict.replace("critical ", "crit. ")}`),
    asides.some(Boolean) && make("small", {}, clipped(asides.filter(Boolean).join(" · "), 30)),
  );
}

function awards({ night, awards: won, story }) {
  const award = ({ title: prize, name, deed }) =>
    make("div", { class: "card award" }, make("small", {}, prize), make("h3", {}, shortName(name, 18)), make("p", {}, clipped(deed, 50)));
  const room = story.length > 6 ? 75 : 150;
  const line = ({ name, words }) => make("li", {}, make("b", {}, shortName(name, 18)), ` ${clipped(words, room)}`);
  return [
    title(`That's a wrap: night ${night}`),
    make("div", { class: "cards" }, won.map(award)),
    make("ul", { class: "story" }, story.slice(0, CROWD).map(line)),
  ];
}
