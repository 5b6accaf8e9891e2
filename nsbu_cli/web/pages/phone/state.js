// All that the phone knows.

export const NO_TERMS = { dc: "", difficulty: "", versus: "", switches: [], effects: [] };

export const state = {
  table: null,
  seat: remembered("seat"), // The hero's id, which outlasts a new name.
  isJoining: false,
  terms: NO_TERMS, // Of the next roll.
  tray: null, // The one thing that it shows, with its `kind`.
  news: null, // The last change to the hero's roll, which alone tells who paid.
  isFalling: false, // Whether dice are in the air, so that nothing may give the result away.
  pending: null, // The key of the button whose tap is on its way.
  waiting: 0, // How many taps are on their way.
  notice: null, // What the last tap did, why it was refused, or what someone has done to the hero.
  rollsOwn: remembered("own dice") === "yes",
  learnt: (remembered("learnt") ?? "").split(" "), // The lessons that this player has had.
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

export function remember(key, value) {
  try {
    localStorage.setItem(key, value);
  } catch {
    // It then lasts until the page is reloaded.
  }
}

export function takeSeat(seat) {
  remember("seat", seat ?? "");
  scrollTo(0, 0);
  change({ seat, isJoining: false, terms: NO_TERMS, tray: null, news: null, notice: null });
}

function remembered(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

// The powers that are to be invoked with the next roll.
export const pressedPowers = (hero) => powersOnOffer(hero).filter((power) => state.terms.effects.includes(power.name));

export function powersOnOffer(hero) {
  const hasFoe = hero.call?.has_foe || state.table.foes.includes(state.terms.versus);
  return hero.powers.filter((power) => power.use === "with" && (hasFoe || !power.needs_foe));
}

// These powers and the switches that are on, as the fields of a roll.
export function rollFields(powers) {
  const fields = { effects: powers.map((power) => power.name) };
  for (const name of state.terms.switches) fields[name] = true;
  return fields;
}

export const touchesAll = (powers, check) => powers.every((power) => !power.checks || power.checks.includes(check));
