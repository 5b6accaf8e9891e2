// Building the page. Strings only ever become text nodes, so nobody's words can be markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const isDrawing = ["svg", "path", "text"].includes(tag);
  const node = isDrawing
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.textContent = "";
  node.append(...children.flat(3).filter((child) => child || child === 0));
  return node;
}

const drawnFrom = new WeakMap();

// Builds a node's children again only if the facts have changed, and keeps the keyboard's place.
export function redraw(node, facts, build) {
  const text = JSON.stringify(facts ?? null);
  if (drawnFrom.get(node) === text) return;
  drawnFrom.set(node, text);
  const place = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  fill(node, build(facts));
  node.querySelectorAll("button")[place]?.focus({ preventScroll: true });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const signed = (number) => (number < 0 ? `−${-number}` : `+${number}`);

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const countWords = ({ value, max }) => (max === undefined ? String(value) : `${value}/${max}`);

export const chip = (words, kind = "") => make("span", { class: `chip ${kind}` }, words);
