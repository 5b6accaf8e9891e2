// Decides what an update from the server does to the tray.

import { countDiceAlreadyShown } from "../dice.js";
import { state } from "./state.js";

// Returns the state changes that an update from the server causes.
export function trayStateAfterUpdate(before, hero, changes) {
  if (!hero) return before ? { tray: null, notice: { words: `${before.name} has left the table.` } } : {};
  const undoneFor = changes.flatMap((item) => item.takes_back);
  const shownFor = state.tray?.kind === "helped" ? state.tray.roll.character : hero.name;
  const wasUndone = undoneFor.includes(hero.name) || undoneFor.includes(shownFor);
  const own = (item) => item.rolls.find((roll) => roll.character === hero.name);
  const made = changes.filter((item) => !item.undone && own(item));
  const last = made[made.length - 1];
  if (last) {
    const seen = countDiceAlreadyShown(own(last), before?.roll, made.some((item) => item.opens));
    return { tray: { kind: "roll", seen }, lastRollUpdate: { id: last.id, ...own(last) } };
  }
  if (wasUndone) return { lastRollUpdate: null, lastResult: null, tray: null, notice: { words: "The GM took that back." } };
  const isChoosing = ["targets", "saveTargets", "chooseTargets", "cast", "face"].includes(state.tray?.kind);
  if (hero.call && hero.call.id !== before?.call?.id && !state.isAnimating && !isChoosing) return { tray: null };
  if (!before && hero.roll?.passed === false) return { tray: { kind: "roll" } };
  return before?.roll?.id === hero.roll?.id ? {} : { lastRollUpdate: null };
}
