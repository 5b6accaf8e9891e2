import stylelint from "stylelint";
import compat from "stylelint-browser-compat";

const [{ ruleName, rule }] = [compat.default ?? compat].flat();
const isGrid = (node) => node.some(({ prop, value }) => prop === "display" && value.endsWith("grid"));

// The plugin's rule, taught to accept a fallback, and with the few things that it misses.
const withFallbacks = (...settings) => async (whole, result) => {
  const root = whole.clone();
  root.walkAtRules("supports", (guard) => void guard.remove());
  root.walkDecls((node) => {
    const refuse = (message) => stylelint.utils.report({ ruleName, result, node, message });
    // A value with var() is judged too late for the one before it to stand in.
    const hasFallback = node.prev()?.prop === node.prop && !node.value.includes("var(");
    // The plugin takes every container for a flex one, where these came later than in grids.
    const isGridAlignment = /^(start|end)$/.test(node.value) && isGrid(node.parent);
    if (hasFallback || isGridAlignment) {
      node.remove();
    } else if (/^(grid-)?(row-|column-)?gap$/.test(node.prop) && !isGrid(node.parent)) {
      refuse("A flex gap needs Chromium 84. Use margins, or say display: grid in this rule.");
    } else if (/^overflow(-[xy])?$/.test(node.prop) && node.value.includes("clip")) {
      refuse("overflow: clip needs Chromium 90 and Safari 16.");
    }
  });
  await rule(...settings)(root, result);
};

const allow = {
  partialImplementation: true,
  // An old browser skips these, and loses nothing that a player needs.
  features: ["properties.color-scheme", "properties.overscroll-behavior", "properties.accent-color"],
};

export default {
  plugins: [stylelint.createPlugin(ruleName, withFallbacks)],
  rules: {
    [ruleName]: [true, { allow }],
    "max-nesting-depth": [0, { ignoreAtRules: ["media", "supports", "keyframes"] }],
  },
};
