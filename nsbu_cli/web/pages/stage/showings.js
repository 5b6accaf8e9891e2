// A showing is what fills the stage: one roll, a contest, a group, plain dice, a call or the awards.

export const isShown = (item) => !item.undone && (item.rolls.length > 0 || Boolean(item.dice));

// A change to a roll that is on show takes that roll's place. Anything else starts afresh.
export function showingAfter(showing, item) {
  if (item.dice) return { dice: item.dice };
  const changed = (old) => item.rolls.find((roll) => roll.character === old.character);
  if (!item.opens && showing?.rolls?.some(changed) && !showing.isMixed) {
    return { ...showing, rolls: showing.rolls.map((old) => changed(old) ?? old) };
  }
  const isContest = Boolean(item.rolls[0].against) && item.command !== "reveal";
  const rolls = isContest ? item.rolls : [...item.rolls].sort((one, other) => other.total - one.total);
  return { rolls, isContest, isForTurns: item.command === "turns" };
}

// Many changes at once, each roll as it came to stand.
export function together(items) {
  const rolls = [];
  for (const item of items) {
    if (item.dice) rolls.push({ ...item.dice, label: item.dice.label ?? item.dice.expression, chain: [], passed: null, dc: null, verdict: "" });
    for (const roll of item.rolls) {
      const place = item.opens ? -1 : rolls.map((each) => each.check && each.character).lastIndexOf(roll.character);
      rolls[place < 0 ? rolls.length : place] = roll;
    }
  }
  return { rolls, isMixed: true };
}

// A call is shown from when it is made, and between its answers.
export function callOnShow({ calls, feed }) {
  const latest = feed.find((item) => isShown(item) || (item.is_call && !item.undone));
  const waits = (call) => call.rows.some((row) => row.state === "waiting");
  if (latest?.is_call) return calls.filter(waits).pop();
  const answered = calls.find((call) => call.id === latest?.rolls[0]?.call);
  return answered && (waits(answered) || (answered.kind !== "contest" && answered.rows.length > 1)) ? answered : undefined;
}
