// Making a hero. The form is drawn once, so that nothing typed is lost to news from the table.

import { byId, make, redraw } from "../dom.js";
import { change, state, takeSeat } from "./state.js";
import { tap } from "./taps.js";
import { guardedButton } from "./thumb.js";

export function drawJoining(hero) {
  const { joining } = state.table;
  if (!joining && !state.pending) state.isJoining = false;
  byId("joining").hidden = Boolean(hero) || !state.isJoining;
  if (joining) redraw(byId("joining"), joining, form);
}

export const abilityWords = (name) => make("span", {}, make("b", {}, name), make("small", {}, state.table.listings[name].words));

export const skillPicker = ({ name, skills }) =>
  skills && make("select", { "aria-label": `Skill for ${name}` }, skills.map((skill) => make("option", {}, skill)));

const field = (words, attributes) => make("label", { class: "field" }, words, make("input", attributes));
const number = (name, value, [min, max] = [1]) => ({ name, type: "number", inputmode: "numeric", min, max, value, required: "" });
const choice = (attributes, words) => make("label", { class: "ability" }, make("input", attributes), words);

function form({ game, picks, abilities, ready, limits, guide, ...own }) {
  const follow = () => {
    const boxes = [...node.querySelectorAll("[name=abilities]")];
    const isFull = boxes.filter((box) => box.checked).length >= picks;
    for (const box of boxes) box.disabled = isFull && !box.checked;
    numbers.hidden = numbers.disabled = !own.scores.length || Boolean(node.elements.like?.value);
  };
  const ability = (each) => make("div", { class: "row" }, choice({ type: "checkbox", name: "abilities", value: each.name }, abilityWords(each.name)), skillPicker(each));
  const kind = ({ name, words, value = name }, place) =>
    choice({ type: "radio", name: "like", value, checked: place ? undefined : "" }, make("span", {}, make("b", {}, name), make("small", {}, words)));
  const numbers = make("fieldset", { class: "stack" }, ownNumbers(own, limits));
  const node = make(
    "form",
    { class: "stack", change: follow, submit: (event) => event.preventDefault() },
    make("h2", {}, `A new hero · ${game}`),
    make("details", { class: "guide" }, make("summary", {}, "How to play"), make("ul", {}, guide.map((line) => make("li", {}, line)))),
    field("Name", { name: "name", maxlength: limits.name, required: "", autocomplete: "off" }),
    field("Catchphrase, if you like", { name: "catchphrase", maxlength: limits.name, autocomplete: "off" }),
    picks > 0 && [make("h2", {}, `Pick up to ${picks}`), abilities.map(ability)],
    ready.length > 0 && [make("h2", {}, "What kind of hero?"), [...ready, { name: "My own numbers", words: "From a character sheet", value: "" }].map(kind)],
    numbers,
    make(
      "div",
      { class: "bar sending" },
      make("button", { type: "button", click: () => change({ isJoining: false }) }, "Back"),
      guardedButton("join", { class: "plea", click: (key) => node.reportValidity() && join(key, node) }, "Join"),
    ),
  );
  follow();
  return node;
}

function ownNumbers({ scores, checks, fights, usual, training: degrees }, limits) {
  const training = ([check, label]) =>
    make("label", { class: "row" }, make("span", {}, label), make("select", { name: "proficient", "data-check": check }, ["", ...degrees].map((value) => make("option", { value }, value || "–"))));
  const weapon = [field("Weapon", { name: "weapon", value: usual.weapon, required: "" }), field("To hit", number("bonus", usual.hit, [])), field("Damage", { name: "attacks", value: usual.damage, required: "", autocapitalize: "off" })];
  return [
    make("div", { class: "scores" }, scores.map((label) => field(label, number("scores", usual.score, limits.score))), field("Level", number("level", usual.level, limits.level))),
    fights && make("div", { class: "scores" }, field("Hit points", number("hp", usual.hp)), field("AC", number("ac", usual.ac)), weapon),
    make("h2", {}, "Saves and skills"),
    Object.entries(checks).map(training),
  ];
}

async function join(key, node) {
  const all = (name) => [...node.querySelectorAll(`[name=${name}]`)];
  const text = (name) => all(name)[0].value;
  const body = { name: text("name"), catchphrase: text("catchphrase"), like: node.elements.like?.value || undefined };
  body.abilities = all("abilities").filter((box) => box.checked).map((box) => ({ name: box.value, on: box.closest(".row").querySelector("select")?.value }));
  if (!node.querySelector("fieldset").disabled) {
    const trained = (value) => all("proficient").filter((each) => each.value === value).map((each) => each.dataset.check);
    Object.assign(body, { scores: all("scores").map((input) => Number(input.value)), level: Number(text("level")), proficient: trained("proficient"), expertise: trained("expertise") });
    if (all("hp").length) Object.assign(body, { hp: Number(text("hp")), ac: Number(text("ac")), attacks: { [text("weapon")]: `${text("bonus")},${text("attacks")}` } });
  }
  node.querySelector("[role=alert]")?.remove();
  node.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  const sheet = await tap(key, "join", body, (error) => pointAt(all(error.field ?? "name")[0] ?? all("name")[0], error.message));
  if (!sheet) return;
  node.reset();
  node.dispatchEvent(new Event("change"));
  takeSeat(state.table.characters.find((hero) => hero.name === sheet.name)?.id);
}

function pointAt(input, words) {
  input.setAttribute("aria-invalid", true);
  (input.closest(".scores, .row") ?? input.closest("label")).after(make("p", { class: "hurt", role: "alert" }, words));
  input.focus({ preventScroll: true });
  input.scrollIntoView({ block: "center" });
}
