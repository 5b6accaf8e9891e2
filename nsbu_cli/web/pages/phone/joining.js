// Making a hero. The form is drawn once, so that nothing typed is lost to news from the table.

import { byId, make, redraw } from "../dom.js";
import { change, state, takeSeat } from "./state.js";
import { tap } from "./taps.js";
import { guardedButton } from "./thumb.js";

const TRAINING = [["", "–"], ["proficient", "proficient"], ["expertise", "expertise"]];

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

function form({ game, picks, abilities, scores, checks }) {
  const number = (name, min, max, value) => ({ name, type: "number", inputmode: "numeric", min, max, value, required: "" });
  const limitPicks = () => {
    const boxes = [...node.querySelectorAll("[name=ability]")];
    const isFull = boxes.filter((box) => box.checked).length >= picks;
    for (const box of boxes) box.disabled = isFull && !box.checked;
  };
  const ability = (each) =>
    make("div", { class: "row" }, make("label", { class: "ability" }, make("input", { type: "checkbox", name: "ability", value: each.name }), abilityWords(each.name)), skillPicker(each));
  const training = ([check, label]) =>
    make("label", { class: "row" }, make("span", {}, label), make("select", { name: "training", "data-check": check }, TRAINING.map(([value, words]) => make("option", { value }, words))));
  const node = make(
    "form",
    { class: "stack", change: limitPicks, submit: (event) => event.preventDefault() },
    make("h2", {}, `A new hero · ${game}`),
    field("Name", { name: "hero", maxlength: 100, required: "", autocomplete: "off" }),
    field("Catchphrase, if you like", { name: "catchphrase", maxlength: 100, autocomplete: "off" }),
    picks > 0 && [make("h2", {}, `Pick up to ${picks}`), abilities.map(ability)],
    scores.length > 0 && [
      make("div", { class: "scores" }, scores.map((label) => field(label, number("score", 1, 30, 10))), field("Level", number("level", 1, 20, 1))),
      make("h2", {}, "Saves and skills"),
      Object.entries(checks).map(training),
    ],
    make(
      "div",
      { class: "bar sending" },
      make("button", { type: "button", click: () => change({ isJoining: false }) }, "Back"),
      guardedButton("join", { class: "plea", click: (key) => node.reportValidity() && join(key, node) }, "Join"),
    ),
  );
  return node;
}

async function join(key, node) {
  const all = (selector) => [...node.querySelectorAll(selector)];
  const body = { name: node.elements.hero.value, catchphrase: node.elements.catchphrase.value };
  body.abilities = all("[name=ability]:checked").map((box) => ({ name: box.value, on: box.closest(".row").querySelector("select")?.value }));
  if (node.elements.level) {
    const trained = (value) => all("[name=training]").filter((each) => each.value === value).map((each) => each.dataset.check);
    const scores = all("[name=score]").map((input) => Number(input.value));
    Object.assign(body, { scores, level: Number(node.elements.level.value), proficient: trained("proficient"), expertise: trained("expertise") });
  }
  const sheet = await tap(key, "join", body);
  if (!sheet) return;
  node.reset();
  node.dispatchEvent(new Event("change"));
  takeSeat(state.table.characters.find((hero) => hero.name === sheet.name)?.id);
}
