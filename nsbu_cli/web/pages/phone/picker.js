// Who are you?

import { byId, make, redraw } from "../dom.js";
import { state, takeSeat } from "./state.js";
import { guardedButton } from "./thumb.js";

export function drawPicker(hero) {
  byId("picker").hidden = Boolean(hero);
  const seats = state.table.characters.map(({ id, name }) => ({ id, name }));
  redraw(byId("heroes"), seats, () =>
    seats.length
      ? seats.map(({ id, name }) => guardedButton(`seat ${id}`, { class: "pick", click: () => takeSeat(id) }, name))
      : make("p", {}, "Nobody is at the table yet."),
  );
}
