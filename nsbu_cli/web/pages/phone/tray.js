// The panel at the bottom of the phone, and the bar that opens and closes it.

import { byId, setChildren, element, redraw } from "../dom.js";
import { castTray } from "./cast-form.js";
import { serverButton } from "./moment.js";
import { selectedHero, setState, state } from "./state.js";
import { helpRequests, helpRequestsFor, shop } from "./tray-payments.js";
import { confirm, face } from "./tray-questions.js";
import { dice, helped, ownRoll, result, roll } from "./tray-results.js";
import { allies, saveTargets, targetList, targets } from "./tray-targets.js";

const VIEWS = { roll, helped, dice, result, face, confirm, helpRequests, shop, targets, saveTargets, allies, chooseTargets: targetList, cast: castTray };

let shownDiceId; // Identifies the roll whose dice are in the tray.

const lastResult = (hero) => (state.lastResult?.heroId === hero.id ? state.lastResult : null);

function reopenTray() {
  setState({ tray: lastResult(selectedHero())?.tray ?? { kind: "roll" } });
}

export function drawTray(hero) {
  const content = hero && state.tray && VIEWS[state.tray.kind](hero, state.tray);
  if (!content) state.tray = null;
  if (content?.again) state.lastResult = { heroId: hero.id, title: content.title, tray: content.again };
  byId("tray").hidden = !content;
  byId("tray-title").textContent = content?.title ?? "";
  if (content?.id !== shownDiceId) showDice(content);
  const facts = content && !state.isAnimating && [state.tray.kind, content.facts];
  redraw(byId("choices"), facts, () => facts && content.choices?.());
  drawBar(hero, content?.again);
}

async function showDice(content) {
  const id = (shownDiceId = content?.id);
  setChildren(byId("roll"));
  byId("tray").scrollTop = 0;
  state.isAnimating = Boolean(content?.show);
  await content?.show?.(byId("roll"));
  if (shownDiceId === id) setState({ isAnimating: false });
}

function drawBar(hero, hasResult) {
  byId("bar").hidden = !hero;
  if (!hero) return;
  const [own, last] = [ownRoll(hero), lastResult(hero)];
  const other = last?.tray.kind !== "roll" && last?.title;
  const ownWords = own && (hero.roll || !other) && `${own.label} ${own.total ?? ""} ${own.verdict}`;
  const friends = helpRequestsFor(hero).map((request) => request.roll.character);
  const endTurn = hasResult && hero.end_turn; // The tray may cover the turn's card.
  const button = (words, click, attributes) => element("button", { ...attributes, click }, words);
  const open = (tray) => () => setState({ tray });
  redraw(byId("bar"), [Boolean(state.tray), ownWords, other, friends, endTurn], () => [
    state.tray ? button("Close ▼", open(null)) : [
      ownWords && button(`${ownWords} ▲`, other ? open({ kind: "roll" }) : reopenTray),
      other && button(`${other} ▲`, reopenTray),
    ],
    endTurn && serverButton(hero, { ...endTurn, about: "" }, "primary"),
    friends.length > 0 && button(`Help ${friends.join(", ")}`, open({ kind: "helpRequests" }), { class: "plea" }),
  ]);
}
