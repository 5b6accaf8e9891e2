// One hero, in one hand.

import { byId, conditions, draw, make, signed } from "./dom.js";
import { diceSeen, dieShape, showRoll } from "./dice.js";
import { follow, post } from "./link.js";

const QUICK_DICE = ["d4", "d6", "d8", "d10", "d12", "d20", "d100"];
const DOUBLE_TAP_MS = 400;

let table = null;
let name = localStorage.getItem("hero");
let shown = null; // The roll in the tray.
const busyRoutes = new Set();
const toggles = new Set(); // Fields of the next roll.
const invoking = new Set();

const button = (attributes, ...children) => make("button", attributes, ...children);

async function act(route, body) {
  if (busyRoutes.has(route)) return null;
  if (route !== "track") busyRoutes.add(route); // A counter is tapped many times on purpose.
  byId("problem").textContent = "";
  try {
    return await post(route, { character: name, ...body });
  } catch (error) {
    byId("problem").textContent = error.message;
    return null;
  } finally {
    setTimeout(() => busyRoutes.delete(route), DOUBLE_TAP_MS);
  }
}

async function roll(check) {
  const body = { check, effects: [...invoking] };
  for (const field of toggles) body[field] = true;
  if (byId("dc").value) body.dc = Number(byId("dc").value);
  else if (byId("difficulty").value) body.difficulty = byId("difficulty").value;
  if (!(await act("roll", body))) return;
  toggles.clear();
  invoking.clear();
  byId("dc").value = "";
  byId("difficulty").value = "";
  render();
}

async function throwPlain(expression) {
  const thrown = await act("dice", { expression });
  if (!thrown) return;
  byId("spoken").textContent = `${thrown.expression}: ${thrown.total}`;
  byId("roll").replaceChildren(
    make("div", { class: "sum" }, make("b", { class: "total" }, String(thrown.total)), make("span", {}, thrown.working)),
  );
  openTray(thrown.expression);
}

function choose(hero) {
  name = hero;
  shown = null;
  byId("tray").hidden = true;
  invoking.clear();
  localStorage.setItem("hero", hero ?? "");
  render();
}

function render(change = null) {
  const hero = table.characters.find((each) => each.name === name);
  byId("picker").hidden = Boolean(hero);
  byId("hero").hidden = !hero;
  draw("heroes", table.characters.map((each) => each.name), (names) =>
    names.length
      ? names.map((each) => button({ class: "pick", click: () => choose(each) }, each))
      : make("p", {}, "Nobody is at the table yet."),
  );
  if (!hero) return;
  drawHeader(hero);
  drawTerms(hero);
  drawChecks(hero);
  drawBelongings(hero);
  drawFriends();
  drawTray(hero, change);
  draw("feed", table.feed, (feed) =>
    feed.flatMap((item) =>
      item.lines.map((line) => make("li", { class: item.undone ? "undone" : "" }, make("b", {}, line.name), ` ${line.words}`)),
    ),
  );
}

function drawHeader(hero) {
  draw("header", [hero.name, hero.tokens, hero.words], () => [
    make("h1", {}, button({ class: "who", title: "Change hero", click: () => choose(null) }, hero.name)),
    make("p", { class: "tokens" }, make("b", {}, String(hero.tokens)), ` ${hero.words.token}${hero.tokens === 1 ? "" : "s"}`),
  ]);
  const turns = table.turns;
  const isMine = turns?.current === hero.name;
  draw("state", [turns, hero.name, hero.injury, hero.stress, hero.out, hero.away, hero.consequences], () => [
    turns && make("span", { class: `chip ${isMine ? "mine" : ""}` }, `Round ${turns.round} · ${isMine ? "your" : `${turns.current}'s`} turn`),
    ...conditions(hero),
  ]);
}

function drawTerms(hero) {
  byId("difficulty").hidden = !hero.difficulties.length;
  draw("difficulty", hero.difficulties, (names) => [
    make("option", { value: "" }, "difficulty"),
    ...names.map((each) => make("option", { value: each }, each.replaceAll("-", " "))),
  ]);
  const toggle = (set, key, words, title) => {
    const click = () => {
      if (!set.delete(key)) set.add(key);
      render();
    };
    return button({ class: "toggle", "aria-pressed": set.has(key), title, click }, words);
  };
  const powers = hero.powers.filter((power) => power.use === "with");
  for (const each of invoking) if (!powers.some((power) => power.name === each)) invoking.delete(each);
  draw("toggles", [powers, hero.may_take_half, [...toggles], [...invoking]], () => [
    toggle(toggles, "advantage", "Adv", "Advantage"),
    toggle(toggles, "disadvantage", "Dis", "Disadvantage"),
    hero.may_take_half && toggle(toggles, "take_half", "Half", "Take half"),
    ...powers.map((power) => toggle(invoking, power.name, power.name, power.words)),
  ]);
}

function drawChecks(hero) {
  const attributes = (each) => ({
    "aria-label": `${each.label}, ${each.die}${each.bonus ? ` ${signed(each.bonus)}` : ""}`,
    disabled: hero.can_act ? undefined : "",
    click: () => roll(each.check),
  });
  const facts = [hero.buttons, hero.can_act];
  draw("dice", facts, () =>
    hero.buttons.filter((each) => each.is_die).map((each) =>
      button(attributes(each), dieShape(each.die, each.die.slice(1)), make("span", {}, each.label, each.bonus !== 0 && ` ${signed(each.bonus)}`)),
    ),
  );
  draw("checks", facts, () =>
    hero.buttons.filter((each) => !each.is_die).map((each) =>
      button(attributes(each), make("span", {}, each.label), make("b", { class: each.die }, `${each.die}${signed(each.bonus)}`)),
    ),
  );
}

function drawBelongings(hero) {
  draw("counters", hero.counters ?? {}, (counters) =>
    Object.entries(counters).map(([counter, { value, max }]) => {
      const step = (by) => button({ "aria-label": `${counter} ${signed(by)}`, click: () => act("track", { name: counter, by }) }, by < 0 ? "−" : "+");
      const amount = make("b", {}, max === undefined ? String(value) : `${value}/${max}`);
      return make("div", { class: "row" }, make("span", {}, `${counter} `, amount), step(-1), step(1));
    }),
  );
  draw("powers", [hero.powers, hero.roll?.id], () =>
    hero.powers.map((power) => {
      const body = power.use === "after" ? { name: power.name, roll: hero.roll?.id } : { name: power.name };
      const isReady = power.use === "alone" || (power.use === "after" && hero.roll);
      const use = isReady && button({ "aria-label": `Use ${power.name}`, click: () => act("invoke", body) }, "Use");
      return make("div", { class: "row" }, make("span", {}, make("b", {}, power.name), make("small", {}, power.words)), use);
    }),
  );
}

const choiceButton = (choice, words) => button({ class: "way-out", click: () => act(choice.route, choice.body) }, words);

function drawFriends() {
  const pleas = table.characters.flatMap(({ roll: theirs }) =>
    (theirs?.choices ?? []).filter((choice) => choice.body.from === name).map((choice) => [theirs, choice]),
  );
  draw("friends", pleas, () =>
    pleas.map(([theirs, choice]) =>
      choiceButton(choice, [make("b", {}, `Pay for it: ${theirs.character}'s ${theirs.label}`), make("small", {}, choice.words)]),
    ),
  );
}

function openTray(title, isOpen = true) {
  byId("tray").hidden = false;
  byId("fold").textContent = title;
  foldTray(isOpen);
}

function foldTray(isOpen) {
  byId("fold").setAttribute("aria-expanded", isOpen);
  byId("tray-body").hidden = !isOpen;
}

async function drawTray(hero, change) {
  const current = hero.roll;
  if (!current && shown) byId("tray").hidden = true;
  const before = shown;
  shown = current;
  const own = (current?.choices ?? []).filter((choice) => !choice.body.from);
  const helpers = (current?.choices ?? []).filter((choice) => choice.body.from);
  draw("choices", [own, helpers], () => [
    ...own.map((choice) => choiceButton(choice, choice.words)),
    helpers.length > 0 && make("small", {}, `Could pay for you: ${helpers.map((choice) => choice.body.from).join(", ")}`),
  ]);
  if (!current || current.id === before?.id) return;
  const isLive = change?.rolls.length > 0;
  openTray(current.label, isLive || Boolean(before) || current.passed === false);
  byId("choices").hidden = true;
  // Only the change itself tells who paid, and what the roll brought about.
  const told = change?.rolls.find((each) => each.character === hero.name) ?? current;
  await showRoll(byId("roll"), told, isLive ? diceSeen(current, before, change.opens) : Infinity);
  if (shown?.id !== current.id) return;
  byId("fold").textContent = `${current.label} ${current.total} ${current.verdict}`;
  byId("choices").hidden = false;
}

byId("fold").addEventListener("click", () => foldTray(byId("tray-body").hidden));
byId("problem").addEventListener("click", () => (byId("problem").textContent = ""));
byId("quick").append(...QUICK_DICE.map((die) => button({ click: () => throwPlain(die) }, die)));
byId("plain").addEventListener("submit", (event) => {
  event.preventDefault();
  throwPlain(byId("expression").value);
});
follow(
  (latest, changes) => {
    table = latest;
    render(changes[changes.length - 1]);
  },
  (trouble) => (byId("link").textContent = trouble ?? ""),
);
