// The tray's questions in the middle of an action: the face of a real die, and a fatal choice.

import { dieShape } from "../dice.js";
import { element } from "../dom.js";
import { state } from "./state.js";
import { guardedButton } from "./button-guard.js";

// The reply is the whole list of dice entered: one longer, or after Back one shorter.
export function face(_, { die, words, entered }) {
  const numbers = Array.from({ length: Number(die.slice(1)) }, (unused, index) => index + 1);
  const button = (label, dice, attributes) => guardedButton(JSON.stringify(["face", entered, label]), { ...attributes, click: () => state.tray.reply(dice) }, label);
  const figure = (each) => element("span", { role: "img", "aria-label": `${each.die} showed ${each.face}` }, dieShape(each.die, each.face));
  const choices = () => [
    entered.length > 0 && element("div", { class: "row" }, element("div", { class: "entered" }, "So far", entered.map(figure)), button("Back", entered.slice(0, -1))),
    element("p", {}, `${words} Tap what it shows.`),
    element("div", { class: "faces" }, numbers.map((number) => button(number, [...entered, { die, face: number }], { class: "way-out" }))),
  ];
  return { title: `Roll a ${die}`, facts: [die, entered], choices };
}

export function confirm(_, { words }) {
  const choices = () => [element("p", { class: "hurt" }, words), guardedButton("fatal", { class: "way-out", click: () => state.tray.reply(true) }, "Do it anyway")];
  return { title: "Are you sure?", facts: words, choices };
}
