// Small features for stories with several issues. Each is one module, named by its issue's title.
import { type Asked, finish } from "../fakes/claude/index.ts";
import { done, once, type Script, task, taskIdsOf, TWEAK, write } from "./script.ts";
import { testFile } from "./shop.ts";
import type { World } from "./world.ts";

/** For each module, those that it calls. Its value is one more than theirs together, so it cannot pass without them. */
export type Modules = Record<string, string[]>;

export const filesOf = (name: string) => [`src/${name}.js`, `test/${name}.test.js`];

/** A feature as the Splitter gives it. */
export const feature = (name: string, rest: object = {}) => ({
  title: name,
  description: `Add the ${name} rate.`,
  criteria: [],
  files: filesOf(name),
  after: [],
  ...rest,
});

export const titleOf = ({ opening }: Asked) => /<issue>\n(.*)/.exec(opening)![1]!;
export const moduleOf = ({ brief }: Asked) => /^Files: src\/(\w+)\.js/m.exec(brief)![1]!;

/** Takes the iteration path for each module's issue, and the full path for any other. */
export function featuresScript(modules: Modules): Script {
  const valueOf = (name: string): number => modules[name]!.reduce((value, other) => value + valueOf(other), 1);
  return {
    ...TWEAK,
    triage: once((asked) => {
      const name = titleOf(asked);
      if (!modules[name]) return [finish({ path: "full", reason: "A new capability." })];
      const spec = {
        summary: `Adds the ${name} rate.`,
        criteria: [`When asked, the shop shall give a ${name} rate of ${valueOf(name)}.`],
        tasks: [{ ...task(`Add ${name}`, name, []), criteria: [1], after: undefined }],
      };
      return [finish({ path: "tweak", reason: "One small function.", spec })];
    }),
    actor: once((asked) => {
      const name = moduleOf(asked);
      const imports = modules[name]!.map((other) => `import { ${other} } from "./${other}.js";\n`);
      const value = ["1", ...modules[name]!.map((other) => `${other}()`)].join(" + ");
      const test = `test("gives the ${name} rate", () => assert.equal(${name}(), ${valueOf(name)}));`;
      return [
        write(`test/${name}.test.js`, testFile(name, name, test)),
        write(`src/${name}.js`, `${imports.join("")}export function ${name}() {\n  return ${value};\n}\n`),
        done(`Added \`${name}\`.`, {
          tasks: taskIdsOf(asked),
          flows: [{ id: name, covers: ["1.1"], tests: [`gives the ${name} rate`] }],
        }),
      ];
    }),
  };
}

export function pullFor({ github }: World, issue: number) {
  const pull = github.pulls().find(({ head }) => head.startsWith(`pdlc/${issue}-`));
  if (!pull) throw new Error(`Issue ${issue} has no pull request.`);
  return pull;
}

/** The code that an issue's pull request shows as changed. */
export async function changedCode(world: World, issue: number) {
  const { base, headSha } = pullFor(world, issue);
  const changed = await world.github.git("diff", "--name-only", `${base}...${headSha}`, "--", "src", "test");
  return changed.split("\n");
}
