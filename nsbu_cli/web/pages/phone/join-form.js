// The form for a new hero. Table updates do not redraw it, so typed text is kept.

import { byId, element, redraw } from "../dom.js";
import { choice, field, numberFields, readNumbers, repeatedWeapon } from "./join-numbers.js";
import { setState, state, selectHero } from "./state.js";
import { sendAction } from "./send-action.js";
import { guardedButton } from "./button-guard.js";

export function drawJoinForm(hero) {
  const { joining } = state.table;
  if (!joining && !state.pending) state.isJoining = false;
  byId("joining").hidden = Boolean(hero) || !state.isJoining;
  if (joining) redraw(byId("joining"), joining, form);
}

export const abilityLabel = (name) => element("span", {}, element("b", {}, name), element("small", {}, state.table.listings[name].about));

export const skillPicker = ({ name, skills }) =>
  skills && element("select", { "aria-label": `Skill for ${name}` }, skills.map((skill) => element("option", {}, skill)));

// Returns the abilities under the headings of their groups. `row` draws one.
export function groupAbilities(abilities, row) {
  const groupOf = ({ name }) => state.table.listings[name].group;
  return [...new Set(abilities.map(groupOf))].map((group) =>
    element("section", { class: "stack", "aria-label": group }, element("h3", {}, group), abilities.filter((each) => groupOf(each) === group).map(row)),
  );
}

// Enter must not join, because the later steps would be skipped.
function goToNextStep(event) {
  const { key, target, currentTarget: node } = event;
  if (key !== "Enter" || !target.matches("input")) return;
  event.preventDefault();
  if (!target.reportValidity()) return;
  const isLater = (step) => step.offsetParent && target.compareDocumentPosition(step) & Node.DOCUMENT_POSITION_FOLLOWING;
  const next = [...node.querySelectorAll(".step, .plea")].find(isLater);
  next.focus({ preventScroll: true });
  next.scrollIntoView();
}

function form({ game, picks, abilities, ready, limits, guide, ...own }) {
  const updateForm = () => {
    const boxes = [...node.querySelectorAll("[name=abilities]")];
    const count = boxes.filter((box) => box.checked).length;
    for (const box of boxes) {
      box.disabled = count >= picks && !box.checked;
      box.closest(".option").querySelector("select")?.toggleAttribute("hidden", !box.checked);
    }
    node.querySelector(".plea").textContent = count < picks ? "Join, and pick abilities later" : "Join";
    numbers.hidden = numbers.disabled = !own.scores.length || Boolean(node.elements.like?.value);
  };
  const step = (words) => element("h2", { class: "step", tabindex: -1 }, words);
  const ability = (each) => element("div", { class: "option" }, choice({ type: "checkbox", name: "abilities", value: each.name }, abilityLabel(each.name)), skillPicker(each));
  const kind = ({ name, words, value = name }, index) =>
    element("div", { class: "option" }, choice({ type: "radio", name: "like", value, checked: index ? undefined : "" }, element("b", {}, name), element("small", {}, words)));
  const numbers = element("fieldset", { class: "stack" }, numberFields(own, limits));
  const node = element(
    "form",
    { class: "stack", change: updateForm, keydown: goToNextStep, submit: (event) => event.preventDefault() },
    element("h2", {}, `A new hero · ${game}`),
    element("details", { class: "guide" }, element("summary", {}, "How to play"), element("ul", {}, guide.map((line) => element("li", {}, line)))),
    field("Name", { name: "name", maxlength: limits.name, required: "", autocomplete: "off" }),
    field("Catchphrase, if you like", { name: "catchphrase", maxlength: limits.name, autocomplete: "off" }),
    picks > 0 && [step(`Pick ${picks} abilities`), element("small", {}, "They are free."), groupAbilities(abilities, ability)],
    ready.length > 0 && [step("What kind of hero?"), [...ready, { name: "My own numbers", words: "From a character sheet", value: "" }].map(kind)],
    numbers,
    element(
      "div",
      { class: "bar sending" },
      element("button", { type: "button", click: () => setState({ isJoining: false }) }, "Back"),
      guardedButton("join", { type: "button", class: "plea", click: (key) => node.reportValidity() && join(key, node) }, "Join"),
    ),
  );
  updateForm();
  return node;
}

async function join(key, node) {
  const all = (name) => [...node.querySelectorAll(`[name=${name}]`)];
  const text = (name) => all(name)[0].value;
  const body = { name: text("name"), catchphrase: text("catchphrase"), like: node.elements.like?.value || undefined };
  body.abilities = all("abilities").filter((box) => box.checked).map((box) => ({ name: box.value, on: box.closest(".option").querySelector("select")?.value }));
  const hasNumbers = !node.querySelector("fieldset").disabled;
  if (hasNumbers) Object.assign(body, readNumbers(all));
  node.querySelector("[role=alert]")?.remove();
  node.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  const repeated = hasNumbers && repeatedWeapon(all("weapon"));
  if (repeated) return showFieldError(repeated, "Give each weapon a different name.");
  const onRefusal = ({ field: name = "name", message }) => {
    // Several weapons share one field, so look for the value that the refusal quotes.
    const inputs = [...all(name), ...(name === "attacks" ? all("weapon") : [])];
    showFieldError(inputs.find((input) => message.includes(`'${input.value}'`)) ?? inputs[0] ?? all("name")[0], message);
  };
  const sheet = await sendAction(key, "join", body, onRefusal);
  if (!sheet) return;
  node.reset();
  node.dispatchEvent(new Event("change"));
  selectHero(state.table.characters.find((hero) => hero.name === sheet.name)?.id);
}

function showFieldError(input, words) {
  input.setAttribute("aria-invalid", true);
  (input.closest(".scores, .row, .option") ?? input.closest("label")).after(element("p", { class: "hurt", role: "alert" }, words));
  input.focus({ preventScroll: true });
  input.scrollIntoView({ block: "center" });
}
