// Draws dice and animates a roll. The server supplies every face.

import { byId, setChildren, element, sleep } from "./dom.js";

// Each die's outline, edges, and the y of its number.
const SHAPES = {
  d4: ["M50 4 98 90H2Z", "M50 4v14M2 90l13-7M98 90l-13-7", 65],
  d6: ["M20 8h60l12 12v60L80 92H20L8 80V20Z", "M20 20h60v60H20Z", 51],
  d8: ["M50 0 100 50 50 100 0 50Z", "M50 0 18 72h64ZM0 50l18 22 32 28 32-28 18-22", 52],
  d10: ["M50 0 98 42 94 64 50 100 6 64 2 42Z", "M50 0 20 62l30 20 30-20ZM6 64l14-2M94 64l-14-2M50 82v18", 52],
  d12: ["M50 1 79 10 97 35v30L79 90l-29 9-29-9L3 65V35l18-25Z", "M50 16 83 40 70 79H30L17 40ZM50 1v15M97 35l-14 5M79 90l-9-11M21 90l9-11M3 35l14 5", 53],
  d20: ["M50 0 94 25v50L50 100 6 75V25Z", "M50 14 86 74H14ZM50 0v14L6 25l8 49-8 1M50 14l44 11-8 49 8 1M14 74l36 26 36-26", 55],
};
const BLAST = "M50-18 61 12 88-6 83 26 118 24 93 50 118 74 85 74 91 108 62 89 50 120 38 89 8 107 16 74-18 75 7 50-17 23 17 26 11-7 39 12Z";
const SPARKS = 26;
const BLAST_MS = 380;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export function dieShape(size, number, blown = false) {
  const [outline, edges, middle] = SHAPES[size];
  return element(
    "svg",
    { viewBox: "0 0 100 100", class: `shape ${size}`, "aria-hidden": "true" },
    blown && element("path", { d: BLAST, class: "blast" }),
    element("path", { d: outline, class: "body" }),
    element("path", { d: edges, class: "edges" }),
    element("text", { x: 50, y: middle }, String(number)),
  );
}

// Counts the dice of this roll that were already animated as part of the previous one.
export function countDiceAlreadyShown(roll, before, opens) {
  const isSameCall = Boolean(roll.call) && roll.call === before?.call; // The first side of a called contest.
  const continuesRoll = (!opens || isSameCall) && before?.character === roll.character && before.rerolled === roll.rerolled;
  return continuesRoll ? Math.min(before.chain.length, roll.chain.length) : 0;
}

// Draws the roll into `place`, and returns a function that animates all but the first `seen` dice.
// `pace` is called before each die, and returns a time factor: 1 is normal, and 0 skips the animation.
export function drawRoll(place, roll, perRow = 8) {
  const dice = roll.chain.map((step, index) => dieFigure(step, roll.captions[index]));
  const outcome = outcomeElement(roll);
  const chain = element("div", { class: "chain" }, dice);
  const setColumns = (count) => chain.style.setProperty("--dice", Math.max(1, Math.min(count, perRow)));
  setColumns(dice.length);
  setChildren(place, chain, outcome);

  return async (seen = Infinity, { pace = () => 1, sounds } = {}) => {
    if (reducedMotion.matches || seen >= dice.length) return;
    const isStage = Boolean(sounds);
    const speedFactor = Math.min(1, 6 / (dice.length - seen));
    for (const part of [...dice.slice(seen), outcome]) part.classList.add("waiting");
    const blast = (index) => {
      sounds?.blast(index + 1);
      return explode(dice[index], chain, index + 1, BLAST_MS * pace());
    };
    if (seen > 0) blast(seen - 1);
    for (let index = seen; index < dice.length && chain.isConnected; index += 1) {
      const isSlow = index ? index === dice.length - 1 : isStage;
      const duration = (isSlow ? 1100 : 480) * speedFactor * pace();
      setColumns(index + 1);
      dice[index].classList.remove("waiting");
      if (!duration) continue;
      sounds?.rattle(duration / 1000);
      await tumble(dice[index], duration);
      if (roll.chain[index].blew_up) await blast(index);
    }
    outcome.classList.remove("waiting");
    outcome.animate({ opacity: [0.3, 1], transform: ["scale(0.6)", "none"] }, { duration: 160, easing: "ease-out" });
  };
}

export async function showRoll(place, roll, seen) {
  const animateRoll = drawRoll(place, roll);
  const chain = place.firstChild;
  await animateRoll(seen);
  if (chain.isConnected) byId("spoken").textContent = describeRollAloud(roll);
}

function dieFigure(step, caption) {
  const label = `${step.die} shows ${step.value}`;
  return element("figure", { class: "die", role: "img", "aria-label": label }, dieShape(step.die, step.value, step.blew_up), element("figcaption", {}, caption));
}

function outcomeElement(roll) {
  const verdict = element(
    "div",
    { class: "verdict" },
    element("strong", {}, roll.verdict || roll.verdict_words),
    element("span", {}, roll.level),
    element("small", {}, roll.details.join(" · ")),
  );
  const moments = roll.moments.map(({ kind, words }) => !(roll.damage_words && kind === "damage") && element("span", { class: `moment ${kind}` }, words));
  return element(
    "div",
    { class: `outcome ${roll.tone}` },
    element("div", { class: "sum" }, element("b", { class: "total" }, String(roll.total ?? "")), verdict),
    element("div", { class: "moments" }, moments),
    roll.damage_words && element("p", { class: "damage-dice" }, roll.damage_words),
  );
}

export function describeRollAloud(roll) {
  const dice = roll.chain.map((step) => `${step.value} on a ${step.die}`).join(", then ");
  const total = roll.total === null ? "" : `Total ${roll.total}`;
  return [roll.character, roll.label, dice, total, roll.level, roll.verdict || roll.verdict_words, roll.damage_words].filter(Boolean).join(". ");
}

async function tumble(die, duration) {
  die.classList.add("tumbling");
  const turns = Math.round(duration / 400) * 360;
  const transform = [`translateY(-70%) rotate(-${turns}deg) scale(0.4)`, "translateY(6%) rotate(12deg) scale(1.08)", "none"];
  die.firstChild.animate({ transform, offset: [0, 0.85, 1] }, { duration, easing: "ease-out" });
  await sleep(duration);
  die.classList.remove("tumbling");
}

async function explode(die, chain, strength, duration) {
  const reach = Math.min(strength, 5);
  for (let count = 0; count < SPARKS; count += 1) {
    const spark = element("i", { class: "spark" });
    const flight = `rotate(${(count * 360) / SPARKS}deg) translateX(${(500 + 260 * reach) * (0.6 + (count % 3) * 0.3)}%)`;
    die.append(spark);
    const frames = { transform: [`rotate(${(count * 360) / SPARKS}deg)`, flight], opacity: [1, 0] };
    spark.animate(frames, { duration: 800, easing: "ease-out" }).onfinish = () => spark.remove();
  }
  die.querySelector(".blast")?.animate({ transform: ["scale(0.3)", `scale(${1.3 + reach * 0.25})`, "none"] }, 420);
  const jolt = (share) => `translate(${share * reach * 0.5}%, ${-share * reach}%)`;
  chain.animate({ transform: ["none", jolt(1), jolt(-1), jolt(0.5), "none"] }, 300);
  await sleep(duration);
}
