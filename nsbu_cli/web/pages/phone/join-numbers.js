// The part of the join form in which a guest copies the numbers from a character sheet.

import { element } from "../dom.js";

const HIT_DICE = [6, 8, 10, 12];

export const field = (words, attributes) => element("label", { class: "field" }, words, element("input", attributes));
export const choice = (attributes, ...words) => element("label", { class: "ability" }, element("input", attributes), element("span", {}, words));
const number = (name, value, [min, max] = [1]) => ({ name, type: "number", inputmode: "numeric", min, max, value, required: "" });

function weaponRow({ weapon, hit, damage }) {
  const row = element(
    "div",
    { class: "scores option weapon" },
    field("Weapon", { name: "weapon", value: weapon, required: "" }),
    field("To hit", number("bonus", hit, [])),
    field("Damage", { name: "attacks", value: damage, required: "", autocapitalize: "off" }),
    choice({ type: "checkbox", name: "ranged" }, "Ranged"),
    element("button", { type: "button", click: () => row.remove() }, "Remove"),
  );
  return row;
}

export function numberFields({ scores, checks, fights, usual, training: degrees }, limits) {
  const training = ([check, label]) =>
    element("label", { class: "row" }, element("span", {}, label), element("select", { name: "proficient", "data-check": check }, ["", ...degrees].map((value) => element("option", { value }, value || "–"))));
  const hitDie = element("select", { name: "hit_die" }, HIT_DICE.map((size) => element("option", { value: size, selected: size === 8 ? "" : undefined }, `d${size}`)));
  const addWeapon = ({ target }) => {
    const row = weaponRow({ ...usual, weapon: "" });
    target.before(row);
    row.querySelector("input").focus();
  };
  return [
    element("h2", { class: "step", tabindex: -1 }, "Your numbers"),
    element("div", { class: "scores" }, scores.map((label) => field(label, number("scores", usual.score, limits.score))), field("Level", number("level", usual.level, limits.level))),
    fights && [
      element("div", { class: "scores" }, field("Hit points", number("hp", usual.hp)), field("AC", number("ac", usual.ac)), element("label", { class: "field" }, "Hit die", hitDie)),
      element("h2", { class: "step", tabindex: -1 }, "Weapons"),
      weaponRow(usual),
      element("button", { type: "button", click: addWeapon }, "Add a weapon"),
    ],
    element("h2", { class: "step", tabindex: -1 }, "Saves and skills"),
    Object.entries(checks).map(training),
  ];
}

// Returns the fields for /api/join. `all` finds the form's controls by name.
export function readNumbers(all) {
  const numbers = (name) => all(name).map((input) => Number(input.value));
  const trained = (value) => all("proficient").filter((each) => each.value === value).map((each) => each.dataset.check);
  const body = { scores: numbers("scores"), proficient: trained("proficient"), expertise: trained("expertise") };
  for (const name of ["level", "hp", "ac", "hit_die"]) [body[name]] = numbers(name);
  const terms = (index) => `${all("bonus")[index].value},${all("attacks")[index].value}${all("ranged")[index].checked ? ",ranged" : ""}`;
  if (all("weapon").length) body.attacks = Object.fromEntries(all("weapon").map((input, index) => [input.value, terms(index)]));
  return body;
}

// JSON would keep only the last of two weapons with one name.
export const repeatedWeapon = (inputs) => inputs.find((input, index) => inputs.slice(0, index).some((earlier) => earlier.value === input.value));
