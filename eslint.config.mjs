import { createRequire } from "node:module";
import js from "@eslint/js";
import browserslist from "browserslist";
import compat from "eslint-plugin-compat";
import esX from "eslint-plugin-es-x";
import globals from "globals";

const mdn = createRequire(import.meta.url)("@mdn/browser-compat-data");
const browsers = browserslist().map((each) => each.replace("ios_saf", "safari_ios").split(" "));

function works({ __compat }) {
  return browsers.every(([browser, version]) =>
    [__compat.support[browser]].flat().some((support) => {
      const isWhole = !(support.flags || support.prefix || support.alternative_name);
      const since = parseFloat(String(support.version_added).replace("≤", ""));
      const isRemoved = parseFloat(support.version_removed) <= parseFloat(version);
      return isWhole && !isRemoved && since <= parseFloat(version);
    }),
  );
}

const membersOf = (owners) =>
  owners.flatMap(Object.entries).filter(([name, member]) => member.__compat && !name.includes("_"));

// The compat plugin knows no types, so it misses `node.replaceChildren()`. Such members are refused
// by name, unless an older one has the same name, or it is a plain word that our own data may use.
const domLike = /^(Node|Document|Range|Animation|Abort\w+|Event\w*|(HTML\w*|SVG)?Element)$/;
const dom = membersOf(Object.keys(mdn.api).filter((name) => domLike.test(name)).map((name) => mdn.api[name]));
const all = membersOf([...Object.values(mdn.api), ...Object.values(mdn.javascript.builtins)]);
const oldNames = new Set(all.filter(([, member]) => works(member)).map(([name]) => name));
const newNames = dom.map(([name]) => name).filter((name) => /^[a-z]+[A-Z]/.test(name) && !oldNames.has(name));
const newStatics = Object.entries(mdn.api).flatMap(([object, members]) =>
  Object.keys(members)
    .filter((name) => name.endsWith("_static") && !works(members[name]))
    .map((name) => ({ object, property: name.replace("_static", "") })),
);
const message = "It is too new for a browser in .browserslistrc.";
const tooNew = [
  ...[...new Set([...newNames, "inert", "popover", "showModal"])].map((property) => ({ property })),
  ...newStatics,
].map((each) => ({ ...each, message }));

const es2020 = esX.configs["flat/restrict-to-es2020"];
// Without types, these would take every array's `map` or `filter` for an iterator's.
const iteratorRules = Object.keys(es2020.rules).filter((rule) => rule.includes("iterator-prototype"));

export default [
  js.configs.recommended,
  compat.configs["flat/recommended"],
  es2020,
  {
    languageOptions: { ecmaVersion: 2020, globals: globals.browser },
    settings: { "es-x": { aggressive: true } },
    rules: {
      ...Object.fromEntries(iteratorRules.map((rule) => [rule, ["error", { aggressive: false }]])),
      "es-x/no-regexp-lookbehind-assertions": "error", // ES2018, but Safari 16.4.
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }, ...tooNew],
      "no-restricted-syntax": [
        "error",
        {
          selector: "CallExpression[callee.property.name='addEventListener'] > ObjectExpression > [key.name='signal']",
          message: `A listener's signal: ${message}`,
        },
      ],
    },
  },
];
