import { countDiceAlreadyShown } from "../dice.js";
import { state } from "./state.js";

// Returns the state changes that an update from the server causes.
export function trayStateAfterUpdate(before, hero, changes) {
  if (!hero) return before ? { tray: null, notice: { words: `${before.name} has left the table.` } } : {};
  const undoneFor = changes.flatMap((item) => item.takes_back);
  const shownFor = state.tray?.kind === "helped" ? state.tray.roll.character : hero.name;
  const wasUndone = undoneFor.includes(hero.name) || undoneFor.includes(shownFor);
  const own = (item) => item.rolls.filter((roll) => roll.character === hero.name).pop(); // Of several rays, the last stays open.
  const made = changes.filter((item) => !item.undone && own(item));
  const last = made[made.length - 1];
  // What happened while the phone slept stays in the tray, because a notice would time out.
  const lines = changes.filter((item) => item.wasMissed && !item.undone).flatMap((item) => {
    const alerts = item.alerts.filter((alert) => alert.name === hero.name).map((alert) => alert.words);
    return alerts.length || !own(item) ? alerts : item.story.map(({ name, words }) => `${name} ${words}`);
  });
  if (last) {
    const seen = countDiceAlreadyShown(own(last), before?.roll, made.some((item) => item.opens));
    return { tray: { kind: "roll", seen, lines }, lastRollUpdate: { id: last.id, ...own(last) } };
  }
  const isNewRoll = before?.roll?.id !== hero.roll?.id;
  if (lines.length) return { tray: { kind: "result", title: "While you were away", lines }, ...(isNewRoll && { lastRollUpdate: null }) };
  if (wasUndone) return { lastRollUpdate: null, lastResult: null, tray: null, notice: { words: "The GM undid that." } };
  const isChoosing = ["targets", "saveTargets", "chooseTargets", "cast", "face"].includes(state.tray?.kind);
  if (hero.call && hero.call.id !== before?.call?.id && !state.isAnimating && !isChoosing) return { tray: null };
  // A page that has just loaded, or is too far behind, gets no changes.
  if ((!before || !changes.length) && isNewRoll && hero.roll?.passed === false) return { tray: { kind: "roll" }, lastRollUpdate: null };
  return isNewRoll ? { lastRollUpdate: null } : {};
}
