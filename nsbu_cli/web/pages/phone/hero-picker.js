import { byId, element, redraw } from "../dom.js";
import { setState, state, selectHero } from "./state.js";
import { guardedButton, suspendAllButtons } from "./button-guard.js";

export function drawHeroPicker(hero) {
  byId("picker").hidden = Boolean(hero) || state.isJoining;
  const heroes = state.table.characters.map(({ id, name }) => ({ id, name }));
  const mayJoin = Boolean(state.table.joining);
  redraw(byId("heroes"), [heroes, mayJoin], () => [
    heroes.map(({ id, name }) => guardedButton(`seat ${id}`, { class: "pick", click: () => pickHero(id) }, name)),
    mayJoin && guardedButton("new hero", { class: "pick new", click: () => setState({ isJoining: true }) }, "New hero"),
    !heroes.length && !mayJoin && element("p", {}, "Nobody is at the table yet."),
  ]);
}

function pickHero(heroId) {
  suspendAllButtons();
  selectHero(heroId);
}
