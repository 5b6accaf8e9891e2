// The tray's views of a result: a roll, plain dice, or lines of text.

import { showRoll } from "../dice.js";
import { byId, element, setChildren } from "../dom.js";
import { useEffectButton } from "./inventory.js";
import { saveSetting, selectedHero, setState, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

let currentLesson;

export function openResult(answer) {
  const { title, lines } = answer;
  const rolls = answer.chain ? [answer] : answer.rolls ?? [];
  const isOwnRoll = rolls.some((each) => each.character === selectedHero()?.name);
  if (isOwnRoll) setState({ tray: { kind: "roll", seen: state.tray?.seen, title, lines } });
  else if (answer.chain) setState({ tray: { kind: "helped", roll: answer } });
  else if (answer.expression) setState({ tray: { kind: "dice", thrown: answer } });
  else if (lines?.length) setState({ tray: { kind: "result", title, lines } });
}

const lineList = (lines) => lines?.length > 0 && element("ul", { class: "result-lines" }, lines.map((line) => element("li", {}, line)));

// A roll teaches one lesson at most. The others wait for a later roll that they fit.
function lessonFor({ id, lessons = {} }) {
  const fresh = Object.keys(lessons).find((key) => !state.seenTips.includes(key));
  if (fresh && currentLesson?.id !== id) {
    currentLesson = { id, words: lessons[fresh] };
    state.seenTips.push(fresh);
    saveSetting("learnt", state.seenTips.join(" "));
  }
  return currentLesson?.id === id && element("p", { class: "lesson" }, currentLesson.words);
}

export function ownRoll({ roll }) {
  const { lastRollUpdate } = state;
  if (!roll) return lastRollUpdate; // The roll has already closed, as it does when a player chooses to fail.
  return lastRollUpdate?.id === roll.id ? { ...roll, details: lastRollUpdate.details, moments: lastRollUpdate.moments } : roll;
}

function rollChoices({ choices = [], outcome_words: outcome, harm_words: harm, wait_words: wait }) {
  const helpers = choices.map((choice) => choice.body.from).filter(Boolean);
  const button = ({ route, body, words }) => guardedButton(JSON.stringify([route, body]), { class: "way-out", click: (key) => sendAction(key, route, body) }, words);
  return [
    lineList(outcome && [outcome]),
    harm && element("p", { class: "hurt" }, harm),
    choices.filter((choice) => !choice.body.from).map(button),
    wait && element("small", {}, wait),
    helpers.length > 0 && element("small", {}, `Could pay for you: ${helpers.join(", ")}`),
  ];
}

// A view's `again` is the tray state that reopens it.
export function roll(hero, { seen, title, lines }) {
  const shown = ownRoll(hero);
  if (!shown) return lines?.length > 0 && result(hero, { title, lines });
  const isOffered = (power) => shown.choices?.some((choice) => choice.route === "invoke" && choice.body.name === power.short_name);
  const due = hero.powers.filter((power) => power.is_its_moment && power.use === "after" && !isOffered(power));
  const use = (power) => useEffectButton(hero, power, { class: "way-out" }, power.name, element("small", {}, power.words));
  return {
    title: title ?? (shown.target ? `${shown.label} at ${shown.target}` : shown.label),
    id: shown.id,
    show: (place) => showRoll(place, shown, seen),
    facts: [shown.id, shown.choices, shown.harm_words, shown.wait_words, due, lines],
    choices: () => [rollChoices(shown), due.map(use), lineList(lines), lessonFor(shown)],
    again: { kind: "roll", title, lines },
  };
}

export function helped(_, { roll: shown, seen }) {
  const title = `${shown.character}'s ${shown.label}`;
  return { title, id: shown.id, show: (place) => showRoll(place, shown, seen), again: { kind: "helped", roll: shown } };
}

export function dice(_, { thrown }) {
  const show = (place) => {
    setChildren(place, element("div", { class: "sum" }, element("b", { class: "total" }, thrown.total), element("span", {}, thrown.working)));
    byId("spoken").textContent = `${thrown.expression}: ${thrown.total}`;
  };
  return { title: thrown.expression, id: thrown, show, again: { kind: "dice", thrown } };
}

export function result(_, { title, lines }) {
  const show = (place) => {
    setChildren(place, lineList(lines));
    byId("spoken").textContent = [title, ...lines].join(" ");
  };
  return { title, id: lines, show, again: { kind: "result", title, lines } };
}
