// DOM helpers. Strings only become text nodes, so users' text is never parsed as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "path", "text"].includes(tag);
  const node = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "disabled") node.disabled = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  return setChildren(node, children);
}

export function setChildren(node, ...children) {
  node.textContent = "";
  node.append(...children.flat(4).filter((child) => child || child === 0));
  return node;
}

const lastDrawnData = new WeakMap();

// Rebuilds a node's children only if `data` has changed. Keyboard focus and the values of
// labelled fields are preserved.
export function redraw(node, data, build) {
  const text = JSON.stringify(data ?? null);
  if (lastDrawnData.get(node) === text) return;
  lastDrawnData.set(node, text);
  const focusIndex = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  const fields = () => [...node.querySelectorAll("input[aria-label], select[aria-label]")];
  const typed = new Map(fields().map((field) => [field.getAttribute("aria-label"), [field.value, field === document.activeElement]]));
  setChildren(node, build(data));
  for (const field of fields()) {
    const [value, hadFocus] = typed.get(field.getAttribute("aria-label")) ?? [];
    if (value && (!field.options || [...field.options].some((option) => option.value === value))) field.value = value;
    if (hadFocus) field.focus({ preventScroll: true });
  }
  node.querySelectorAll("button")[focusIndex]?.focus({ preventScroll: true });
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const formatSigned = (number) => (number < 0 ? `−${-number}` : `+${number}`);

export const formatCount = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const formatCounter = ({ value, max }) => (max === undefined ? String(value) : `${value}/${max}`);

export const chip = (words, kind = "") => element("span", { class: `chip ${kind}` }, words);

export const captioned = (name, caption) => [element("b", {}, name), caption && element("small", {}, caption)];
