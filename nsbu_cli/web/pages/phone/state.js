// All that the phone knows.

export const NO_TERMS = { dc: "", difficulty: "", versus: "", switches: [], effects: [] };

export const state = {
  table: null,
  seat: remembered(), // The hero's id, which outlasts a new name.
  isJoining: false,
  terms: NO_TERMS, // Of the next roll.
  tray: null, // The one thing that it shows, with its `kind`.
  news: null, // The last change to the hero's roll, which alone tells who paid.
  isFalling: false, // Whether dice are in the air, so that nothing may give the result away.
  pending: null, // The key of the button whose tap is on its way.
  notice: null, // What the last tap did, or why it was refused.
  trouble: "Connecting…",
};

let draw = () => {};

export function drawWith(drawPage) {
  draw = drawPage;
}

export function change(values = {}) {
  Object.assign(state, values);
  draw();
}

export const ownHero = () => state.table?.characters.find((hero) => hero.id === state.seat);

export function takeSeat(seat) {
  try {
    localStorage.setItem("seat", seat ?? "");
  } catch {
    // The player will only have to pick again after a reload.
  }
  scrollTo(0, 0);
  change({ seat, isJoining: false, terms: NO_TERMS, tray: null, news: null, notice: null });
}

function remembered() {
  try {
    return localStorage.getItem("seat");
  } catch {
    return null;
  }
}

// The powers that are to be invoked with the next roll.
export const pressedPowers = (hero) => hero.powers.filter((power) => power.use === "with" && state.terms.effects.includes(power.name));

// These powers and the switches that are on, as the fields of a roll.
export function rollFields(powers) {
  const fields = { effects: powers.map((power) => power.name) };
  for (const name of state.terms.switches) fields[name] = true;
  return fields;
}

export const touchesAll = (powers, check) => powers.every((power) => !power.checks || power.checks.includes(check));
