// All that the phone knows.

export const DEFAULT_ROLL_OPTIONS = { dc: "", difficulty: "", versus: "", switches: [], effects: [] };

export const state = {
  table: null,
  heroId: loadSetting("seat"), // The hero's id, which outlasts a new name.
  isJoining: false,
  rollOptions: DEFAULT_ROLL_OPTIONS, // Of the next roll.
  tray: null, // The one thing that it shows, with its `kind`.
  lastRollUpdate: null, // The last change to the hero's roll, which alone tells who paid.
  isAnimating: false, // Whether dice are in the air, so that nothing may give the result away.
  pending: null, // The key of the button whose tap is on its way.
  waiting: 0, // How many taps are on their way.
  notice: null, // What the last tap did, why it was refused, or what someone has done to the hero.
  usesRealDice: loadSetting("own dice") === "yes",
  seenTips: (loadSetting("learnt") ?? "").split(" "), // The lessons that this player has had.
  errorMessage: "Connecting…",
};

let draw = () => {};

export function setRenderer(drawPage) {
  draw = drawPage;
}

export function setState(values = {}) {
  Object.assign(state, values);
  draw();
}

export const selectedHero = () => state.table?.characters.find((hero) => hero.id === state.heroId);

export function saveSetting(key, value) {
  try {
    localStorage.setItem(key, value);
  } catch {
    // It then lasts until the page is reloaded.
  }
}

export function selectHero(heroId) {
  saveSetting("seat", heroId ?? "");
  scrollTo(0, 0);
  setState({ heroId, isJoining: false, rollOptions: DEFAULT_ROLL_OPTIONS, tray: null, lastRollUpdate: null, notice: null });
}

function loadSetting(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

// The powers that are to be invoked with the next roll.
export const selectedEffects = (hero) => availableEffects(hero).filter((power) => state.rollOptions.effects.includes(power.name));

export function availableEffects(hero) {
  const hasFoe = hero.call?.has_foe || state.table.foes.includes(state.rollOptions.versus);
  return hero.powers.filter((power) => power.use === "with" && (hasFoe || !power.needs_foe));
}

// These powers and the switches that are on, as the fields of a roll.
export function rollFields(powers) {
  const fields = { effects: powers.map((power) => power.name) };
  for (const name of state.rollOptions.switches) fields[name] = true;
  return fields;
}

export const allApplyToCheck = (powers, check) => powers.every((power) => !power.checks || power.checks.includes(check));
