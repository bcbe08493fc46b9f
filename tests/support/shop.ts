// The sample project of the journeys and the demo, and the feature that they build in it.
import { readFileSync } from "node:fs";

const template = (name: string) => readFileSync(new URL(`../../src/setup/templates/${name}`, import.meta.url), "utf8");

/** The very files that users get. */
export const WORKFLOWS = {
  ".github/workflows/pdlc.yml": template("pdlc.yml"),
  ".github/workflows/pdlc-signal.yml": template("pdlc-signal.yml"),
};

export const NODE_TEST =
  "node --test --experimental-test-coverage --test-reporter=spec --test-reporter-destination=stdout " +
  "--test-reporter=junit --test-reporter-destination=junit.xml --test-reporter=lcov --test-reporter-destination=lcov.info";

/** `extra` is more YAML. Two mutants keep a journey quick; the demo takes more. */
export const config = (extra = "", mutants = 2) => `commands:
  test: ${NODE_TEST}
  testFiles: ${NODE_TEST} {files}
reports:
  junit: junit.xml
  coverage: lcov.info
gate:
  mutants: ${mutants}
${extra}`;

export const testFile = (names: string, module: string, ...tests: string[]) =>
  `import assert from "node:assert/strict";\nimport test from "node:test";\nimport { ${names} } from "../src/${module}.js";\n\n${tests.join("\n")}\n`;

export const productContext = (tier = 0, reviewed = new Date().toISOString().slice(0, 10)) =>
  `# Product context\n\n- Tier: ${tier}\n- Last reviewed: ${reviewed}\n\n## Thesis and problem\n\nPricing for a small tea shop.\n`;

export const BASKET = `export function total(lines) {
  return lines.reduce((cents, line) => cents + line.cents * line.count, 0);
}

export function label(count) {
  return count === 1 ? "1 item" : \`\${count} items\`;
}
`;

export const BASKET_TESTS = [
  `test("sums the lines", () => assert.equal(total([{ cents: 450, count: 2 }, { cents: 300, count: 1 }]), 1200));`,
  `test("counts the items", () => assert.deepEqual([label(1), label(3)], ["1 item", "3 items"]));`,
];

export const SHOP = {
  ...WORKFLOWS,
  ".gitignore": "junit.xml\nlcov.info\nnode_modules\n",
  ".pdlc/config.yml": config(),
  ".pdlc/product-context.md": productContext(),
  "README.md": "# Tea shop\n\nPrices a basket of tea.\n",
  "package.json": `{ "name": "tea-shop", "type": "module", "private": true }\n`,
  "src/basket.js": BASKET,
  "test/basket.test.js": testFile("label, total", "basket", ...BASKET_TESTS),
};

export const POINTS = `export function points(cents) {
  if (cents < 0) {
    throw new RangeError("a price cannot be negative");
  }
  return Math.floor(cents / 100);
}
`;

export const POINTS_TESTS = [
  `test("earns a point for each whole euro", () => assert.deepEqual([points(0), points(99), points(100), points(1250)], [0, 0, 1, 12]));`,
  `test("refuses a negative price", () => assert.throws(() => points(-1), RangeError));`,
];

export const TIER = `export function tier(balance) {
  return balance >= 100 ? "gold" : "green";
}
`;

export const TIER_TEST = `test("turns gold at 100 points", () => assert.deepEqual([tier(99), tier(100), tier(500)], ["green", "gold", "gold"]));`;

export const LOYALTY_ISSUE = {
  title: "Loyalty points",
  body: "Customers should earn a point for each whole euro, and become gold members at 100 points.",
};
