// The form for a new hero. Table updates do not redraw it, so typed text is kept.

import { byId, element, redraw } from "../dom.js";
import { setState, state, selectHero } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

export function drawJoinForm(hero) {
  const { joining } = state.table;
  if (!joining && !state.pending) state.isJoining = false;
  byId("joining").hidden = Boolean(hero) || !state.isJoining;
  if (joining) redraw(byId("joining"), joining, form);
}

export const abilityLabel = (name) => element("span", {}, element("b", {}, name), element("small", {}, state.table.listings[name].words));

export const skillPicker = ({ name, skills }) =>
  skills && element("select", { "aria-label": `Skill for ${name}` }, skills.map((skill) => element("option", {}, skill)));

const field = (words, attributes) => element("label", { class: "field" }, words, element("input", attributes));
const number = (name, value, [min, max] = [1]) => ({ name, type: "number", inputmode: "numeric", min, max, value, required: "" });
const choice = (attributes, words) => element("label", { class: "ability" }, element("input", attributes), words);

function form({ game, picks, abilities, ready, limits, guide, ...own }) {
  const updateForm = () => {
    const boxes = [...node.querySelectorAll("[name=abilities]")];
    const isFull = boxes.filter((box) => box.checked).length >= picks;
    for (const box of boxes) box.disabled = isFull && !box.checked;
    numbers.hidden = numbers.disabled = !own.scores.length || Boolean(node.elements.like?.value);
  };
  const ability = (each) => element("div", { class: "row" }, choice({ type: "checkbox", name: "abilities", value: each.name }, abilityLabel(each.name)), skillPicker(each));
  const kind = ({ name, words, value = name }, index) =>
    choice({ type: "radio", name: "like", value, checked: index ? undefined : "" }, element("span", {}, element("b", {}, name), element("small", {}, words)));
  const numbers = element("fieldset", { class: "stack" }, customStatFields(own, limits));
  const node = element(
    "form",
    { class: "stack", change: updateForm, submit: (event) => event.preventDefault() },
    element("h2", {}, `A new hero · ${game}`),
    element("details", { class: "guide" }, element("summary", {}, "How to play"), element("ul", {}, guide.map((line) => element("li", {}, line)))),
    field("Name", { name: "name", maxlength: limits.name, required: "", autocomplete: "off" }),
    field("Catchphrase, if you like", { name: "catchphrase", maxlength: limits.name, autocomplete: "off" }),
    picks > 0 && [element("h2", {}, `Pick up to ${picks}`), abilities.map(ability)],
    ready.length > 0 && [element("h2", {}, "What kind of hero?"), [...ready, { name: "My own numbers", words: "From a character sheet", value: "" }].map(kind)],
    numbers,
    element(
      "div",
      { class: "bar sending" },
      element("button", { type: "button", click: () => setState({ isJoining: false }) }, "Back"),
      guardedButton("join", { class: "plea", click: (key) => node.reportValidity() && join(key, node) }, "Join"),
    ),
  );
  updateForm();
  return node;
}

function customStatFields({ scores, checks, fights, usual, training: degrees }, limits) {
  const training = ([check, label]) =>
    element("label", { class: "row" }, element("span", {}, label), element("select", { name: "proficient", "data-check": check }, ["", ...degrees].map((value) => element("option", { value }, value || "–"))));
  const weapon = [field("Weapon", { name: "weapon", value: usual.weapon, required: "" }), field("To hit", number("bonus", usual.hit, [])), field("Damage", { name: "attacks", value: usual.damage, required: "", autocapitalize: "off" })];
  return [
    element("div", { class: "scores" }, scores.map((label) => field(label, number("scores", usual.score, limits.score))), field("Level", number("level", usual.level, limits.level))),
    fights && element("div", { class: "scores" }, field("Hit points", number("hp", usual.hp)), field("AC", number("ac", usual.ac)), weapon),
    element("h2", {}, "Saves and skills"),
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
  const sheet = await sendAction(key, "join", body, (error) => showFieldError(all(error.field ?? "name")[0] ?? all("name")[0], error.message));
  if (!sheet) return;
  node.reset();
  node.dispatchEvent(new Event("change"));
  selectHero(state.table.characters.find((hero) => hero.name === sheet.name)?.id);
}

function showFieldError(input, words) {
  input.setAttribute("aria-invalid", true);
  (input.closest(".scores, .row") ?? input.closest("label")).after(element("p", { class: "hurt", role: "alert" }, words));
  input.focus({ preventScroll: true });
  input.scrollIntoView({ block: "center" });
}
