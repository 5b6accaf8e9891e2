// The tray shows one thing: the hero's roll, plain dice, a choice of whom, or what can be bought.

import { diceSeen, showRoll } from "../dice.js";
import { byId, counted, fill, make, redraw } from "../dom.js";
import { useButton } from "./belongings.js";
import { roll as rollCheck } from "./checks.js";
import { abilityWords, skillPicker } from "./joining.js";
import { change, remember, state } from "./state.js";
import { tap } from "./taps.js";
import { guardedButton } from "./thumb.js";

let taught;
let shown; // What the dice in the tray are of.

// What news from the table does to the state.
export function trayAfter(before, hero, changes) {
  if (!hero) return before ? { tray: null, notice: { words: `${before.name} has left the table.` } } : {};
  const takenBack = changes.flatMap((item) => item.takes_back);
  const shownFor = state.tray?.kind === "helped" ? state.tray.roll.character : hero.name;
  const isGone = takenBack.includes(hero.name) || takenBack.includes(shownFor);
  const own = (item) => item.rolls.find((roll) => roll.character === hero.name);
  const made = changes.filter((item) => !item.undone && own(item));
  const last = made[made.length - 1];
  if (last) {
    const seen = diceSeen(own(last), before?.roll, made.some((item) => item.opens));
    return { tray: { kind: "roll", seen }, news: { id: last.id, ...own(last) } };
  }
  if (isGone) return { news: null, tray: null, notice: { words: "The GM took that back." } };
  const isChoosing = ["targets", "victims", "face"].includes(state.tray?.kind);
  if (hero.call && hero.call.id !== before?.call?.id && !state.isFalling && !isChoosing) return { tray: null };
  if (!before && hero.roll?.passed === false) return { tray: { kind: "roll" } };
  return before?.roll?.id === hero.roll?.id ? {} : { news: null };
}

// Each is said with the first roll that it fits, and stays for as long as that one is shown.
function lessonsFor(roll) {
  const fresh = Object.keys(roll.lessons ?? {}).filter((key) => !state.learnt.includes(key));
  if (fresh.length) {
    taught = { id: roll.id, keys: fresh };
    state.learnt.push(...fresh);
    remember("learnt", state.learnt.join(" "));
  }
  return taught?.id === roll.id ? taught.keys.map((key) => make("p", { class: "lesson" }, roll.lessons?.[key])) : [];
}

function ownRoll({ roll }) {
  const { news } = state;
  if (!roll) return news; // It has closed already, as a choice to fail does.
  return news?.id === roll.id ? { ...roll, details: news.details, moments: news.moments } : roll;
}

function pleasTo(hero) {
  return state.table.characters.flatMap(({ roll }) =>
    (roll?.choices ?? []).filter((choice) => choice.body.from === hero.name).map((choice) => ({ roll, choice })),
  );
}

const CONTENTS = {
  roll(hero, { seen }) {
    const roll = ownRoll(hero);
    const isOffered = (power) => roll?.choices?.some((choice) => choice.words.startsWith(power.name));
    const due = hero.powers.filter((power) => power.is_its_moment && power.use === "after" && !isOffered(power));
    const use = (power) => useButton(hero, power, { class: "way-out" }, power.name, make("small", {}, power.words));
    return roll && {
      title: roll.target ? `${roll.label} at ${roll.target}` : roll.label,
      id: roll.id,
      show: (place) => showRoll(place, roll, seen),
      facts: [roll.id, roll.choices, roll.harm_words, roll.wait_words, due],
      choices: () => [lessonsFor(roll), waysOut(roll), due.map(use)],
    };
  },
  dice(_, { thrown }) {
    const sum = () => make("div", { class: "sum" }, make("b", { class: "total" }, thrown.total), make("span", {}, thrown.working));
    const show = (place) => {
      fill(place, sum());
      byId("spoken").textContent = `${thrown.expression}: ${thrown.total}`;
    };
    return { title: thrown.expression, id: thrown, show };
  },
  face(_, { die, words, faces }) {
    const numbers = Array.from({ length: Number(die.slice(1)) }, (unused, place) => place + 1);
    const button = (face) => guardedButton(`face ${faces} ${face}`, { class: "way-out", click: () => state.tray.reply(face) }, face);
    return { title: `Roll a ${die}`, facts: [die, faces], choices: () => [make("p", {}, `${words} Tap what it shows.`), make("div", { class: "faces" }, numbers.map(button))] };
  },
  confirm(_, { words }) {
    const choices = () => [make("p", { class: "hurt" }, words), guardedButton("fatal", { class: "way-out", click: () => state.tray.reply(true) }, "Do it anyway")];
    return { title: "Are you sure?", facts: words, choices };
  },
  pleas(hero) {
    const pleas = pleasTo(hero);
    const button = ({ roll, choice: { route, body, words } }) => {
      const click = async (key) => {
        const helped = await tap(key, route, body);
        if (helped) change({ tray: { kind: "helped", roll: helped, seen: roll.chain.length } });
      };
      const offer = make("small", {}, words.replace(`${hero.name} pays`, "You pay"));
      return guardedButton(JSON.stringify(body), { class: "way-out", click }, make("b", {}, `Pay for ${roll.character}'s ${roll.label}`), offer);
    };
    return pleas.length > 0 && { title: "Help a friend", facts: [pleas, hero.roll?.label], choices: () => [closingWarning(hero), pleas.map(button)] };
  },
  targets(hero, { check, label }) {
    const { targets } = state.table;
    const button = (name) => guardedButton(`attack ${check} ${name}`, { class: "way-out", click: (key) => rollCheck(key, check, name) }, foeWords(name));
    const choices = () => [
      targets.length ? make("div", { class: "check-grid" }, targets.map(button)) : make("p", {}, "You have met no foe yet. Tell the GM whom it is for."),
      guardedButton(`attack ${check}`, { click: (key) => rollCheck(key, check, "") }, "Roll with no target"),
    ];
    return mayAttack(hero, check) && { title: `${label} at whom?`, facts: [check, targets, state.table.foe_conditions], choices };
  },
  victims(hero, tray) {
    const { foes, foe_conditions: conditions } = state.table;
    const ticked = foes.filter((name) => tray.ticked.includes(name));
    const toggle = (name) => {
      const click = () => change({ tray: { ...tray, ticked: ticked.includes(name) ? ticked.filter((each) => each !== name) : [...ticked, name] } });
      return make("button", { class: "toggle", "aria-pressed": ticked.includes(name), click }, foeWords(name));
    };
    const click = async (key) => (await tap(key, "roll", { check: tray.check, versus: ticked })) && change({ tray: null });
    const choices = () => [
      foes.length ? make("div", { class: "check-grid" }, foes.map(toggle)) : make("p", {}, "You have met no foe yet. Tell the GM whom it is for."),
      guardedButton(`cast ${tray.check}`, { class: "way-out", isOff: !ticked.length, click }, ticked.length ? `${tray.label} on ${ticked.length}` : "Tick its targets"),
    ];
    return mayAttack(hero, tray.check) && { title: `${tray.label} on whom?`, facts: [tray.check, foes, conditions, ticked], choices };
  },
  allies(hero, { body }) {
    const power = hero.powers.find((each) => each.name === body.name && each.use);
    const click = (name) => async (key) => {
      if (await tap(key, "invoke", { ...body, for: name, using: byId("choices").querySelector("select")?.value })) change({ tray: null, notice: { words: `${body.name}: done, for ${name}.` } });
    };
    const button = (name) => guardedButton(JSON.stringify([body, name]), { class: "way-out", click: click(name) }, name);
    const diePicker = () => power.dice?.length > 1 && make("select", { "aria-label": "Die to lend" }, power.dice.map((die) => make("option", {}, die)));
    return power && { title: `${power.name} for whom?`, facts: [body, power.allies], choices: () => [diePicker(), power.allies.map(button)] };
  },
  helped(_, { roll, seen }) {
    return { title: `${roll.character}'s ${roll.label}`, id: roll.id, show: (place) => showRoll(place, roll, seen) };
  },
  shop(hero) {
    const row = (ability) => {
      const { name } = ability;
      const skill = skillPicker(ability);
      const price = counted(state.table.listings[name].cost, "token");
      const click = async (key) => (await tap(key, "buy", { name, on: skill?.value })) && change({ tray: null });
      const buy = guardedButton(`buy ${hero.id} ${name}`, { class: "way-out", "aria-label": `Buy ${name} for ${price}`, click }, price);
      return make("div", { class: "row" }, make("div", {}, abilityWords(name), skill), buy);
    };
    return hero.shop.length > 0 && { title: "Buy an ability", facts: [hero.shop, hero.roll?.label], choices: () => [closingWarning(hero), hero.shop.map(row)] };
  },
};

const mayAttack = (hero, check) => hero.attack_buttons.some((each) => each.check === check && !each.is_off);

const foeWords = (name) => [name, make("small", {}, state.table.foe_conditions[name].join(", "))];

const closingWarning = ({ roll }) => roll && make("p", { class: "hurt" }, roll.closing_words);

export function drawTray(hero) {
  const content = hero && state.tray && CONTENTS[state.tray.kind](hero, state.tray);
  if (!content) state.tray = null;
  byId("tray").hidden = !content;
  byId("tray-title").textContent = content?.title ?? "";
  if (content?.id !== shown) showDice(content);
  const facts = content && !state.isFalling && [state.tray.kind, content.facts];
  redraw(byId("choices"), facts, () => facts && content.choices?.());
  drawBar(hero);
}

async function showDice(content) {
  const id = (shown = content?.id);
  fill(byId("roll"));
  state.isFalling = Boolean(content?.show);
  await content?.show?.(byId("roll"));
  if (shown === id) change({ isFalling: false });
}

function waysOut({ choices = [], harm_words: harm, wait_words: wait }) {
  const helpers = choices.map((choice) => choice.body.from).filter(Boolean);
  return [
    harm && make("p", { class: "hurt" }, harm),
    wait && make("small", {}, wait),
    helpers.length > 0 && make("small", {}, `Could pay for you: ${helpers.join(", ")}`),
    choices.filter((choice) => !choice.body.from).map(choiceButton),
  ];
}

function choiceButton({ route, body, words }) {
  return guardedButton(JSON.stringify([route, body]), { class: "way-out", click: (key) => tap(key, route, body) }, words);
}

// Neither of its buttons spends anything.
function drawBar(hero) {
  byId("bar").hidden = !hero;
  if (!hero) return;
  const roll = ownRoll(hero);
  const friends = pleasTo(hero).map((plea) => plea.roll.character);
  const open = (tray) => () => change({ tray });
  redraw(byId("bar"), [state.tray?.kind, roll?.id, friends], () => [
    state.tray
      ? make("button", { click: open(null) }, "Close ▼")
      : make("button", { click: open({ kind: "roll" }), disabled: roll ? undefined : "" }, roll ? `${roll.label} ${roll.total ?? ""} ${roll.verdict} ▲` : "No open roll"),
    friends.length > 0 && make("button", { class: "plea", click: open({ kind: "pleas" }) }, `Help ${friends.join(", ")}`),
  ]);
}
