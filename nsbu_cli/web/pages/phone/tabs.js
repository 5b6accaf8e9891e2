import { byId, element, redraw } from "../dom.js";
import { requestsOf } from "./moment.js";
import { setState, state } from "./state.js";

const TABS = [
  ["roll", "Roll", "M12 2l9 5v10l-9 5-9-5V7zM12 7l5 9H7z"],
  ["party", "Party", "M9 4a3.5 3.5 0 100 7 3.5 3.5 0 000-7M2 20c0-8 14-8 14 0M16 4c4 1 4 6 0 7M18 14c3 1 4 3 4 6"],
  ["sheet", "Sheet", "M5 2h10l4 4v16H5zM9 10h6M9 14h6M9 18h3"],
  ["story", "Story", "M12 6C9 4 6 4 2 4v15c4 0 7 0 10 2 3-2 6-2 10-2V4c-4 0-7 0-10 2v15"],
];

function openTab(tab) {
  scrollTo(0, 0);
  setState({ tab, tray: null });
}

export function drawTabs(hero) {
  for (const [name] of TABS) byId(`tab-${name}`).hidden = name !== state.tab;
  const asks = requestsOf(hero).length > 0 && state.tab !== "roll";
  redraw(byId("tabs"), [state.tab, asks], () =>
    TABS.map(([name, label, d]) =>
      element("button", { role: "tab", class: asks && name === "roll" ? "asks" : undefined, "aria-selected": name === state.tab, click: () => openTab(name) }, element("svg", { viewBox: "0 0 24 24" }, element("path", { d })), label),
    ),
  );
}
