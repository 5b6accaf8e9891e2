// The state of the player's page, and selectors over it.

export const DEFAULT_ROLL_OPTIONS = { dc: "", difficulty: "", versus: "", switches: [], effects: [] };

export const state = {
  table: null,
  heroId: loadSetting("seat"), // Unlike the name, the id survives a rename.
  isJoining: false,
  tab: "roll",
  rollOptions: DEFAULT_ROLL_OPTIONS,
  tray: null, // What the tray shows. Its `kind` is a key of VIEWS.
  lastRollUpdate: null, // The last change to the hero's roll. Only this says who paid.
  isAnimating: false, // While dice are rolling, nothing that reveals the result is redrawn.
  pending: null, // The key of the button whose request is in flight.
  waiting: 0, // The number of requests in flight.
  notice: null, // A refusal, or news about the hero with its feed item's `id`.
  usesRealDice: loadSetting("own dice") === "yes",
  seenTips: (loadSetting("learnt") ?? "").split(" "), // The keys of the tips that this player has already seen.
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
    // Without storage, the setting lasts until the page is reloaded.
  }
}

export function selectHero(heroId) {
  saveSetting("seat", heroId ?? "");
  scrollTo(0, 0);
  setState({ heroId, isJoining: false, tab: "roll", rollOptions: DEFAULT_ROLL_OPTIONS, tray: null, lastRollUpdate: null, notice: null });
}

function loadSetting(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export const selectedEffects = (hero) => availableEffects(hero).filter((power) => state.rollOptions.effects.includes(power.name));

export function availableEffects(hero) {
  const hasFoe = hero.call?.has_foe || state.table.foes.includes(state.rollOptions.versus);
  return hero.powers.filter((power) => power.use === "with" && (hasFoe || !power.needs_foe));
}

// Returns the request fields for these effects and the active switches.
export function rollFields(powers) {
  const fields = { effects: powers.map((power) => power.name) };
  for (const name of state.rollOptions.switches) fields[name] = true;
  return fields;
}

export const allApplyToCheck = (powers, check) => powers.every((power) => !power.checks || power.checks.includes(check));
