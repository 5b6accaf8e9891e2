// The bars around the main panel: title, clocks, turn, pending calls, and the cards of both sides.

import { dieShape } from "../dice.js";
import { byId, chip, formatCounter, element, redraw, setChildren } from "../dom.js";

const CARDS_PER_ROW = 6;
const MAX_CONDITIONS = 2;
const CARDS_SHARE = 0.27; // Of the screen's height.

// Keeps a trailing number, so that "Goblin 1" and "Goblin 2" stay distinct.
export function truncate(name, maxLength) {
  const letters = [...name];
  if (letters.length <= maxLength) return name;
  const number = name.match(/ \d{1,3}$/)?.[0] ?? "";
  return `${letters.slice(0, maxLength - 1 - number.length).join("").trim()}…${number}`;
}

export function drawStatusBars({ title, turn, clocks, calls, villains, heroes }) {
  redraw(byId("title"), title, () => title ?? ["Never stop ", element("b", {}, "blowing up")]);
  redraw(byId("turns"), turn, () =>
    turn && [
      element("span", { class: "round" }, `Round ${turn.round}`),
      turn.current && element("b", { "aria-current": true }, truncate(turn.current, 20)),
      turn.next && element("span", {}, `then ${truncate(turn.next, 16)}`),
    ],
  );
  redraw(byId("clocks"), clocks, () => clocks.map(clock));
  redraw(byId("strip"), calls, () => calls.map((words) => chip(truncate(words, 90), "call")));
  drawLineUp(villains);
  const cards = byId("heroes");
  cards.style.setProperty("--columns", Math.ceil(heroes.length / (heroes.length > CARDS_PER_ROW ? 2 : 1)) || 1);
  redraw(cards, heroes, () => heroes.map(heroCard));
  fitCards(cards);
}

// The cards shrink to fit one row. Then those who are down, and then the last, give way to a count.
function drawLineUp(villains) {
  window.onresize = () => drawLineUp(villains);
  const row = byId("villains");
  const fits = () => row.scrollWidth <= row.clientWidth;
  redraw(row, [villains, innerWidth, innerHeight], () => villains.map(villainCard));
  if (row.querySelector(".more")) return;
  for (const scale of [1.15, 1, 0.9, 0.8]) {
    row.style.fontSize = `${scale}rem`;
    if (fits()) return;
  }
  const importance = ({ is_current: isCurrent, is_down: isDown }) => (isCurrent ? 2 : Number(!isDown));
  const cards = villains.map((villain, index) => ({ ...villain, node: row.children[index] })).sort((a, b) => importance(b) - importance(a));
  const [more, left] = [element("section", { class: "villain more" }), []];
  const count = (some) => some.reduce((sum, each) => sum + each.count, 0);
  row.append(more);
  while (!fits() && cards.length) {
    left.unshift(cards.pop());
    left[0].node.remove();
    const down = count(left.filter((each) => each.is_down));
    setChildren(more, element("h3", {}, `+${count(left)} more`), down > 0 && element("p", {}, `${down} down`));
  }
}

function villainCard({ name, count, conditions, is_current: isCurrent, is_down: isDown }) {
  const rest = conditions.length - MAX_CONDITIONS;
  const words = conditions.slice(0, MAX_CONDITIONS).map((each) => truncate(each, 16)).join(", ") + (rest > 0 ? ` +${rest}` : "");
  return element(
    "section",
    { class: `villain ${isDown ? "down" : ""} ${isCurrent ? "current" : ""}` },
    element("h3", {}, element("span", {}, truncate(name, 18)), count > 1 && element("b", {}, ` ×${count}`)),
    element("p", {}, isDown ? "down" : words),
  );
}

// Shrinks the cards until they fit, and hides dice and counters before the text gets too small.
function fitCards(cards) {
  for (const [look, scale] of [["labelled", 1], ["", 1], ["", 0.9], ["", 0.8], ["brief", 0.8], ["bare", 0.8], ["bare", 0.7], ["bare", 0.6]]) {
    cards.dataset.look = look;
    cards.style.fontSize = `${scale}rem`;
    if (look === "labelled" && [...cards.querySelectorAll("h3 span")].some((name) => name.scrollWidth > name.clientWidth)) continue;
    if (cards.scrollHeight <= innerHeight * CARDS_SHARE) return;
  }
}

// A dial that fills as the counter nears its maximum.
function clock(count) {
  const dial = count.max > 0 && element("i", { class: count.value === count.max ? "full" : "" });
  if (dial) dial.style.setProperty("--filled", `${(100 * count.value) / count.max}%`);
  return element("span", {}, dial, `${truncate(count.name, 14)} ${formatCounter(count)}`);
}

function heroCard({ name, tokens, state, is_current: isCurrent, chips, dice }) {
  const die = ({ name: skill, size }) => element("span", { class: "grown" }, dieShape(`d${size}`, size), element("span", {}, skill));
  return element(
    "section",
    { class: `hero ${state} ${isCurrent ? "current" : ""}` },
    element("h3", {}, element("span", {}, name), element("span", { class: "coin", role: "img", "aria-label": `${tokens} tokens` }, tokens)),
    element("div", { class: "chips" }, chips.map(({ kind, words }) => chip(truncate(words, kind === "standing" ? 40 : 24), kind)), dice.map(die)),
  );
}
