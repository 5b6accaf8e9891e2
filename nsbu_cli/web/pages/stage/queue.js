// The changes that the stage has yet to play. A backlog loses rolls, but never a group's verdict.

const MAX_QUEUED = 12;

export function createQueue() {
  let steps = [];
  return {
    length: () => steps.length,

    add(changes) {
      for (const { id, showing, boards } of changes) {
        const answered = boards.find((board) => board.answered_by.length);
        if (showing) steps.push({ id, showing, answered });
        for (const board of boards.filter((each) => each.is_verdict)) steps.push({ id, showing: board.showing, call: board.call, isVerdict: true });
      }
      steps = steps.filter((step, place) => step.isVerdict || place >= steps.length - MAX_QUEUED);
    },

    // The next step that `isWanted`. Waiting answers to one call become one step, in which `falling` roll together.
    take(isWanted) {
      steps = steps.filter(isWanted);
      const call = steps[0]?.answered?.call;
      let count = 0;
      while (call && steps[count]?.answered?.call === call) count++;
      if (count < 2) return steps.shift();
      const answers = steps.splice(0, count);
      const last = answers[count - 1];
      const board = steps[0]?.call === call ? steps.shift() : { id: last.id, showing: last.answered.showing };
      return { ...board, falling: answers.flatMap((step) => step.answered.answered_by) };
    },
  };
}
