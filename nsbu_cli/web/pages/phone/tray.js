// The panel at the bottom of the phone. It shows a roll, plain dice, a question or the shop.

import { countDiceAlreadyShown, showRoll } from "../dice.js";
import { byId, formatCount, setChildren, element, redraw } from "../dom.js";
import { castTray } from "./cast-form.js";
import { useEffectButton } from "./inventory.js";
import { roll as rollCheck } from "./roll-buttons.js";
import { abilityLabel, skillPicker } from "./join-form.js";
import { setState, saveSetting, state } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

let currentTips;
let shownDiceId; // Identifies the roll whose dice are in the tray.

// Returns the state changes that an update from the server causes.
export function trayStateAfterUpdate(before, hero, changes) {
  if (!hero) return before ? { tray: null, notice: { words: `${before.name} has left the table.` } } : {};
  const undoneFor = changes.flatMap((item) => item.takes_back);
  const shownFor = state.tray?.kind === "helped" ? state.tray.roll.character : hero.name;
  const wasUndone = undoneFor.includes(hero.name) || undoneFor.includes(shownFor);
  const own = (item) => item.rolls.find((roll) => roll.character === hero.name);
  const made = changes.filter((item) => !item.undone && own(item));
  const last = made[made.length - 1];
  if (last) {
    const seen = countDiceAlreadyShown(own(last), before?.roll, made.some((item) => item.opens));
    return { tray: { kind: "roll", seen }, lastRollUpdate: { id: last.id, ...own(last) } };
  }
  if (wasUndone) return { lastRollUpdate: null, tray: null, notice: { words: "The GM took that back." } };
  const isChoosing = ["targets", "saveTargets", "cast", "face"].includes(state.tray?.kind);
  if (hero.call && hero.call.id !== before?.call?.id && !state.isAnimating && !isChoosing) return { tray: null };
  if (!before && hero.roll?.passed === false) return { tray: { kind: "roll" } };
  return before?.roll?.id === hero.roll?.id ? {} : { lastRollUpdate: null };
}

// Each tip appears once, with the first roll that it applies to.
function tipsFor(roll) {
  const fresh = Object.keys(roll.lessons ?? {}).filter((key) => !state.seenTips.includes(key));
  if (fresh.length) {
    currentTips = { id: roll.id, keys: fresh };
    state.seenTips.push(...fresh);
    saveSetting("learnt", state.seenTips.join(" "));
  }
  return currentTips?.id === roll.id ? currentTips.keys.map((key) => element("p", { class: "lesson" }, roll.lessons?.[key])) : [];
}

function ownRoll({ roll }) {
  const { lastRollUpdate } = state;
  if (!roll) return lastRollUpdate; // The roll has already closed, as it does when a player chooses to fail.
  return lastRollUpdate?.id === roll.id ? { ...roll, details: lastRollUpdate.details, moments: lastRollUpdate.moments } : roll;
}

function helpRequestsFor(hero) {
  return state.table.characters.flatMap(({ roll }) =>
    (roll?.choices ?? []).filter((choice) => choice.body.from === hero.name).map((choice) => ({ roll, choice })),
  );
}

const TRAY_VIEWS = {
  roll(hero, { seen }) {
    const roll = ownRoll(hero);
    const isOffered = (power) => roll?.choices?.some((choice) => choice.route === "invoke" && choice.body.name === power.short_name);
    const due = hero.powers.filter((power) => power.is_its_moment && power.use === "after" && !isOffered(power));
    const use = (power) => useEffectButton(hero, power, { class: "way-out" }, power.name, element("small", {}, power.words));
    return roll && {
      title: roll.target ? `${roll.label} at ${roll.target}` : roll.label,
      id: roll.id,
      show: (place) => showRoll(place, roll, seen),
      facts: [roll.id, roll.choices, roll.harm_words, roll.wait_words, due],
      choices: () => [tipsFor(roll), rollChoices(roll), due.map(use)],
    };
  },
  dice(_, { thrown }) {
    const sum = () => element("div", { class: "sum" }, element("b", { class: "total" }, thrown.total), element("span", {}, thrown.working));
    const show = (place) => {
      setChildren(place, sum());
      byId("spoken").textContent = `${thrown.expression}: ${thrown.total}`;
    };
    return { title: thrown.expression, id: thrown, show };
  },
  face(_, { die, words, faces }) {
    const numbers = Array.from({ length: Number(die.slice(1)) }, (unused, place) => place + 1);
    const button = (face) => guardedButton(`face ${faces} ${face}`, { class: "way-out", click: () => state.tray.reply(face) }, face);
    return { title: `Roll a ${die}`, facts: [die, faces], choices: () => [element("p", {}, `${words} Tap what it shows.`), element("div", { class: "faces" }, numbers.map(button))] };
  },
  confirm(_, { words }) {
    const choices = () => [element("p", { class: "hurt" }, words), guardedButton("fatal", { class: "way-out", click: () => state.tray.reply(true) }, "Do it anyway")];
    return { title: "Are you sure?", facts: words, choices };
  },
  helpRequests(hero) {
    const helpRequests = helpRequestsFor(hero);
    const button = ({ roll, choice: { route, body, payer_words: words } }) => {
      const click = async (key) => {
        const helped = await sendAction(key, route, body);
        if (helped) setState({ tray: { kind: "helped", roll: helped, seen: roll.chain.length } });
      };
      const offer = element("small", {}, words);
      return guardedButton(JSON.stringify(body), { class: "way-out", click }, element("b", {}, `Pay for ${roll.character}'s ${roll.label}`), offer);
    };
    return helpRequests.length > 0 && { title: "Help a friend", facts: [helpRequests, hero.roll?.label], choices: () => [closingWarning(hero), helpRequests.map(button)] };
  },
  targets(hero, { check, label }) {
    const { targets } = state.table;
    const button = (name) => guardedButton(`attack ${check} ${name}`, { class: "way-out", click: (key) => rollCheck(key, check, name) }, foeLabel(name));
    const choices = () => [
      targets.length ? element("div", { class: "check-grid" }, targets.map(button)) : element("p", {}, "You have met no foe yet. Tell the GM whom it is for."),
      guardedButton(`attack ${check}`, { click: (key) => rollCheck(key, check, "") }, "Roll with no target"),
    ];
    return mayAttack(hero, check) && { title: `${label} at whom?`, facts: [check, targets, state.table.foe_conditions], choices };
  },
  saveTargets(hero, tray) {
    const { foes, foe_conditions: conditions } = state.table;
    const ticked = foes.filter((name) => tray.ticked.includes(name));
    const toggle = (name) => {
      const click = () => setState({ tray: { ...tray, ticked: ticked.includes(name) ? ticked.filter((each) => each !== name) : [...ticked, name] } });
      return element("button", { class: "toggle", "aria-pressed": ticked.includes(name), click }, foeLabel(name));
    };
    const click = async (key) => (await sendAction(key, "roll", { check: tray.check, versus: ticked })) && setState({ tray: null });
    const choices = () => [
      foes.length ? element("div", { class: "check-grid" }, foes.map(toggle)) : element("p", {}, "You have met no foe yet. Tell the GM whom it is for."),
      guardedButton(`cast ${tray.check}`, { class: "way-out", isOff: !ticked.length, click }, ticked.length ? `${tray.label} on ${ticked.length}` : "Tick its targets"),
    ];
    return mayAttack(hero, tray.check) && { title: `${tray.label} on whom?`, facts: [tray.check, foes, conditions, ticked], choices };
  },
  cast: castTray,
  allies(hero, { body }) {
    const power = hero.powers.find((each) => each.name === body.name && each.use);
    const click = (name) => async (key) => {
      if (await sendAction(key, "invoke", { ...body, for: name, using: byId("choices").querySelector("select")?.value })) setState({ tray: null, notice: { words: `${body.name}: done, for ${name}.` } });
    };
    const button = (name) => guardedButton(JSON.stringify([body, name]), { class: "way-out", click: click(name) }, name);
    const diePicker = () => power.dice?.length > 1 && element("select", { "aria-label": "Die to lend" }, power.dice.map((die) => element("option", {}, die)));
    return power && { title: `${power.name} for whom?`, facts: [body, power.allies], choices: () => [diePicker(), power.allies.map(button)] };
  },
  helped(_, { roll, seen }) {
    return { title: `${roll.character}'s ${roll.label}`, id: roll.id, show: (place) => showRoll(place, roll, seen) };
  },
  shop(hero) {
    const row = (ability) => {
      const { name } = ability;
      const skill = skillPicker(ability);
      const price = formatCount(state.table.listings[name].cost, "token");
      const click = async (key) => (await sendAction(key, "buy", { name, on: skill?.value })) && setState({ tray: null });
      const buy = guardedButton(`buy ${hero.id} ${name}`, { class: "way-out", "aria-label": `Buy ${name} for ${price}`, click }, price);
      return element("div", { class: "row" }, element("div", {}, abilityLabel(name), skill), buy);
    };
    return hero.shop.length > 0 && { title: "Buy an ability", facts: [hero.shop, hero.roll?.label], choices: () => [closingWarning(hero), hero.shop.map(row)] };
  },
};

const mayAttack = (hero, check) => hero.attack_buttons.some((each) => each.check === check && !each.is_off);

const foeLabel = (name) => [name, element("small", {}, state.table.foe_conditions[name].join(", "))];

const closingWarning = ({ roll }) => roll && element("p", { class: "hurt" }, roll.closing_words);

export function drawTray(hero) {
  const content = hero && state.tray && TRAY_VIEWS[state.tray.kind](hero, state.tray);
  if (!content) state.tray = null;
  byId("tray").hidden = !content;
  byId("tray-title").textContent = content?.title ?? "";
  if (content?.id !== shownDiceId) showDice(content);
  const facts = content && !state.isAnimating && [state.tray.kind, content.facts];
  redraw(byId("choices"), facts, () => facts && content.choices?.());
  drawBar(hero);
}

async function showDice(content) {
  const id = (shownDiceId = content?.id);
  setChildren(byId("roll"));
  state.isAnimating = Boolean(content?.show);
  await content?.show?.(byId("roll"));
  if (shownDiceId === id) setState({ isAnimating: false });
}

function rollChoices({ choices = [], harm_words: harm, wait_words: wait }) {
  const helpers = choices.map((choice) => choice.body.from).filter(Boolean);
  return [
    harm && element("p", { class: "hurt" }, harm),
    wait && element("small", {}, wait),
    helpers.length > 0 && element("small", {}, `Could pay for you: ${helpers.join(", ")}`),
    choices.filter((choice) => !choice.body.from).map(choiceButton),
  ];
}

function choiceButton({ route, body, words }) {
  return guardedButton(JSON.stringify([route, body]), { class: "way-out", click: (key) => sendAction(key, route, body) }, words);
}

// These buttons spend nothing, so they need no guard.
function drawBar(hero) {
  byId("bar").hidden = !hero;
  if (!hero) return;
  const roll = ownRoll(hero);
  const friends = helpRequestsFor(hero).map((request) => request.roll.character);
  const open = (tray) => () => setState({ tray });
  redraw(byId("bar"), [state.tray?.kind, roll?.id, friends], () => [
    state.tray
      ? element("button", { click: open(null) }, "Close ▼")
      : element("button", { click: open({ kind: "roll" }), disabled: roll ? undefined : "" }, roll ? `${roll.label} ${roll.total ?? ""} ${roll.verdict} ▲` : "No open roll"),
    friends.length > 0 && element("button", { class: "plea", click: open({ kind: "helpRequests" }) }, `Help ${friends.join(", ")}`),
  ]);
}
