// Plans of any shape for the sample project: each task adds one small module, which builds on those before it.
import { type Asked, finish } from "../fakes/claude/index.ts";
import { ANALYSIS, DESIGN, done, FEATURE, once, type Script, task, taskIdsOf, write } from "./script.ts";
import { testFile } from "./shop.ts";

/** Each module's name, and the modules that it needs. */
export type Graph = Record<string, string[]>;

export const moduleOf = ({ brief }: Asked) => /^Files: src\/(\w+)\.js/m.exec(brief)![1]!;

const sourceOf = (name: string, needs: string[] = []) =>
  `${needs.map((need) => `import { ${need} } from "./${need}.js";\n`).join("")}export function ${name}(cents) {
  return ${needs.length > 0 ? `Math.min(${needs.map((need) => `${need}(cents)`).join(", ")})` : "cents"} * 2;
}
`;

/** The three things that an Actor does for its module. */
export function moduleWork(graph: Graph, asked: Asked) {
  const name = moduleOf(asked);
  const valueOf = (one: string): number => 2 * (graph[one]!.length > 0 ? Math.min(...graph[one]!.map(valueOf)) : 7);
  const test = `test("${name} doubles", () => assert.equal(${name}(7), ${valueOf(name)}));`;
  const flows = [{ id: name, covers: [`1.${Object.keys(graph).indexOf(name) + 1}`], tests: [`${name} doubles`] }];
  return {
    tests: write(`test/${name}.test.js`, testFile(name, name, test)),
    source: write(`src/${name}.js`, sourceOf(name, graph[name])),
    finish: (rest: object = {}) => done(`Added \`${name}\`.`, { tasks: taskIdsOf(asked), flows, ...rest }),
  };
}

/** The full path for a graph. `design` is laid over the Architect's result. */
export function planScript(graph: Graph, design: object = {}): Script {
  const names = Object.keys(graph);
  const criteria = names.map((name) => `When ${name} is given a price, the shop shall double it.`);
  const requirement = { title: "Rates", story: "As the owner, I want rates.", criteria };
  const tasks = names.map((name, index) =>
    task(`Add ${name}`, name, [`1.${index + 1}`], { after: graph[name]!.map((need) => names.indexOf(need) + 1) }),
  );
  return {
    ...FEATURE,
    analyst: once([finish({ ...ANALYSIS, requirements: [requirement] })]),
    architect: once([finish({ ...DESIGN, tasks, ...design })]),
    actor: once((asked) => {
      const work = moduleWork(graph, asked);
      return [work.tests, work.source, work.finish()];
    }),
  };
}
