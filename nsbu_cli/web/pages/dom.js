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
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat().filter((child) => child || child === 0);
const drawnFrom = new WeakMap();

// Redraws only if the facts have changed, and keeps the keyboard's place.
export function draw(id, facts, build) {
  const node = byId(id);
  const text = JSON.stringify(facts);
  if (drawnFrom.get(node) === text) return;
  drawnFrom.set(node, text);
  const place = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  node.replaceChildren(...present([build(facts)]));
  node.querySelectorAll("button")[place]?.focus();
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const signed = (number) => (number < 0 ? `−${-number}` : `+${number}`);

export function conditions(hero) {
  const chip = (kind, words) => make("span", { class: `chip ${kind}` }, words);
  return [
    hero.away && chip("", "away"),
    hero.injury && chip("hurt", hero.injury),
    hero.stress > 0 && chip("hurt", `${hero.stress} stress`),
    hero.out && chip("hurt", "out for the scene"),
    ...hero.consequences.map((wound) => chip("hurt", wound.text)),
  ];
}
