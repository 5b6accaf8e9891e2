// Prevents accidental taps: a button is briefly disabled after it appears, moves or is used.

import { byId, element } from "../dom.js";
import { setState, state } from "./state.js";

const WAIT_MS = 500; // Longer than the gap in a double tap.
const AFTER_ACTION_MS = 1000; // Longer than the gap in a slow double tap.
const BOUNCE_MS = 350;
const CLICK_MS = 60; // A click event follows pointerup within this time.
const LONGEST_PRESS_MS = 3000; // In case pointerup never fires.

const guarded = new WeakMap(); // Each button's key, and whether it is disabled.
const enabledAt = new Map(); // The time at which each key becomes enabled.
let positions = new Map();
let footerTop = Infinity;
let hasCall = false; // The called roll's button floats over the others.
let suspendedUntil = 0;
let lastClick = null;
let timer;
let press = null;

// `key` identifies the button's action, so a button whose action changes counts as new.
export function guardedButton(key, { click, isOff = false, ...attributes }, ...children) {
  const tapped = (event) => {
    event.preventDefault();
    const wasEnabledAtPress = !press || !event.detail || press.since >= enabledAt.get(key);
    if (isEnabled(key, isOff) && wasEnabledAtPress) click(key);
  };
  const button = element("button", { ...attributes, click: tapped, "aria-disabled": true }, ...children);
  guarded.set(button, { key, isOff });
  return button;
}

// Called after an action, because another button may now be under the finger.
export function suspendAllButtons() {
  suspendedUntil = performance.now() + AFTER_ACTION_MS;
  for (const key of enabledAt.keys()) suspendButton(key);
}

function suspendButton(key) {
  enabledAt.set(key, Math.max(suspendedUntil, performance.now() + WAIT_MS));
}

const isEnabled = (key, isOff) =>
  !(isOff || state.pending) && performance.now() >= enabledAt.get(key);

// Suspends the buttons that have appeared, moved or been uncovered. Call it after each draw.
export function updateButtonGuards() {
  const footer = byId("footer");
  const [before, coveredFrom] = [positions, footerTop];
  positions = new Map();
  footerTop = footer.getBoundingClientRect().top;
  const hadCall = hasCall;
  hasCall = Boolean(byId("call").querySelector("button"));
  const buttons = [...document.querySelectorAll("button")].filter((button) => guarded.has(button));
  for (const button of buttons.filter((each) => each.offsetParent)) {
    const { key } = guarded.get(button);
    const box = button.getBoundingClientRect();
    const isFixed = footer.contains(button);
    const floats = button.closest("#call, .sending");
    const top = isFixed ? box.top + byId("tray").scrollTop - innerHeight : floats ? 0 : box.top + scrollY;
    positions.set(key, [box.left, top, box.height].map(Math.round).join());
    const isUncovered = !isFixed && ((hadCall && !hasCall) || (footerTop > coveredFrom && box.bottom > coveredFrom));
    if (isUncovered || positions.get(key) !== before.get(key)) suspendButton(key);
  }
  for (const key of enabledAt.keys()) if (!positions.has(key)) enabledAt.delete(key);
  for (const button of buttons) {
    const { key, isOff } = guarded.get(button);
    button.setAttribute("aria-disabled", !isEnabled(key, isOff));
    button.setAttribute("aria-busy", state.pending === key);
    button.classList.toggle("off", isOff);
  }
  clearTimeout(timer);
  const waits = [...enabledAt.values()].map((time) => time - performance.now()).filter((wait) => wait > -20);
  if (waits.length) timer = setTimeout(setState, Math.min(...waits) + 25);
}

// Nothing is drawn while a finger is down, so no button changes under it.
export function deferWhilePressed(draw) {
  if (press) press.draw = draw;
  else draw();
}

function endPress(ended, delay) {
  setTimeout(() => {
    if (!ended || press !== ended) return;
    press = null;
    ended.draw?.();
  }, delay);
}

addEventListener("pointerdown", () => {
  press = { since: performance.now(), draw: press?.draw };
  endPress(press, LONGEST_PRESS_MS);
}, true);
addEventListener("pointerup", () => endPress(press, CLICK_MS), true);
for (const name of ["pointercancel", "click"]) addEventListener(name, () => endPress(press, 0), true);
// Ignore the second half of a double tap, which would turn a toggle back off.
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const isNear = lastClick && Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 24;
  const isBounce = event.detail && isNear && event.timeStamp - lastClick.timeStamp < BOUNCE_MS;
  if (isBounce && button && !guarded.has(button) && !button.hasAttribute("data-repeats")) event.stopPropagation();
  else lastClick = event;
}, true);
