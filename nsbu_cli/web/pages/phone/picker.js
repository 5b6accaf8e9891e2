// Who are you?

import { byId, make, redraw } from "../dom.js";
import { change, state, takeSeat } from "./state.js";
import { guardedButton, holdAllOff } from "./thumb.js";

export function drawPicker(hero) {
  byId("picker").hidden = Boolean(hero) || state.isJoining;
  const seats = state.table.characters.map(({ id, name }) => ({ id, name }));
  const mayJoin = Boolean(state.table.joining);
  redraw(byId("heroes"), [seats, mayJoin], () => [
    seats.map(({ id, name }) => guardedButton(`seat ${id}`, { class: "pick", click: () => sitDown(id) }, name)),
    mayJoin && guardedButton("new hero", { class: "pick new", click: () => change({ isJoining: true }) }, "New hero"),
    !seats.length && !mayJoin && make("p", {}, "Nobody is at the table yet."),
  ]);
}

function sitDown(seat) {
  holdAllOff();
  takeSeat(seat);
}
