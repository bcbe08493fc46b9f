import { expect, onTestFinished, test } from "vitest";
import { finish, withUsage } from "../fakes/claude/index.ts";
import { startRegistry } from "../support/registry.ts";
import { ANALYSIS, buildPoints, DESIGN, FEATURE, once, SMALL_SPEC, turns, write } from "../support/script.ts";
import { config, NODE_TEST, POINTS, SHOP, WORKFLOWS } from "../support/shop.ts";
import { KEY } from "../support/world.ts";
import { story } from "./story.ts";

const WORKFLOW = ".github/workflows/pdlc.yml";
const EUROS = { manager: "npm", name: "whole-euros", dev: false, reason: "It counts whole euros." };
const source = `import { euros } from "whole-euros";\n\n${POINTS.replace("Math.floor(cents / 100)", "euros(cents)")}`;
const ONE_TASK = {
  ...FEATURE,
  analyst: once([finish({ ...ANALYSIS, requirements: ANALYSIS.requirements.slice(0, 1) })]),
};
const design = { ...DESIGN, tasks: DESIGN.tasks.slice(0, 1), dependencies: [EUROS] };

async function openRegistry() {
  const registry = await startRegistry({ "whole-euros": "export const euros = (cents) => Math.floor(cents / 100);\n" });
  onTestFinished(registry.close);
  return registry;
}

test("an empty repository gets its context, stack and first feature with one approval", async () => {
  const registry = await openRegistry();
  const commands = { setup: "npm ci --no-audit", test: NODE_TEST, testFiles: `${NODE_TEST} {files}` };
  const project = { ...commands, junit: "junit.xml", coverage: "lcov.info", ports: [] };
  const world = await story({
    env: registry.env,
    files: { ...Object.fromEntries(Object.keys(SHOP).map((file) => [file, null])), ...WORKFLOWS },
    script: {
      ...ONE_TASK,
      architect: turns(
        [finish(design)],
        [finish({ ...design, project, workflowPatch: "+      - uses: actions/setup-node@v6" })],
      ),
      actor: once((asked) => [write(".gitignore", SHOP[".gitignore"]), ...buildPoints(asked, { source })]),
    },
  });
  await world.start();

  expect(world.sentBack("architect")).toEqual([expect.stringContaining("`project` is needed")]);
  expect(world.lastSaid()).toMatch(
    /Approve the additions.*Is this for one shop only\?.*`whole-euros` \(npm\).*setup: npm ci.*A workflow change for you.*setup-node.*`\/pdlc approve`/s,
  );
  expect(registry.requests).toEqual([]);

  await world.comment("/pdlc approve");
  expect(world.gate()).toMatchObject({ state: "success", description: "2 criteria met, 2 tests passed" });
  expect(await world.file(".pdlc/config.yml")).toContain("setup: npm ci");
  expect(await world.file("package-lock.json")).toContain("node_modules/whole-euros");
  expect(await world.file(".pdlc/product-context.md")).toContain("Tier: 0 (personal)");
  expect(await world.file(WORKFLOW)).toBe(WORKFLOWS[WORKFLOW]);
  expect(world.description()).toMatch(/whole-euros.*workflow patch/s);
});

test("a dependency is approved once and added by code, never by an Actor", async () => {
  const registry = await openRegistry();
  const world = await story({
    env: registry.env,
    files: { ".pdlc/config.yml": config().replace("commands:", "commands:\n  setup: npm install --no-audit") },
    script: { ...ONE_TASK, architect: once([finish(design)]) },
  });
  await world.start();
  expect(world.lastSaid()).toMatch(/needs new dependencies.*`whole-euros` \(npm\): It counts whole euros/s);

  const manifest = async () => (await world.file("package.json"))!;
  world.script.actor = turns(
    async (asked) => [
      write("package.json", (await manifest()).replace(`"whole-euros"`, `"unasked": "1", "whole-euros"`)),
      ...buildPoints(asked, { source }),
    ],
    async (asked) => [write("package.json", await manifest()), ...buildPoints(asked, { source })],
  );
  await world.comment("/pdlc approve");
  expect(world.sentBack("actor")).toEqual([expect.stringContaining("You added the dependency unasked")]);
  expect(registry.requests.join()).not.toContain("unasked");
  expect(JSON.parse(await manifest()).dependencies).toEqual({ "whole-euros": "^1.0.0" });
  expect(world.gate()?.state).toBe("success");
});

test("pdlc signs in without a key through a gateway, and the monthly cap counts every run", async () => {
  const rules = (cap: number) =>
    config(`limits: { monthlyUsd: ${cap} }
lifecycle: { pauseAfterPlanning: true }
models: { triage: claude-opus-5-6, prices: { claude-opus-5-6: { input: 100, output: 1, cacheRead: 1 } } }`);
  const keyless = WORKFLOWS[WORKFLOW].replace(
    /( +)anthropic-api-key:.*/,
    "$1anthropic-base-url: ${{ vars.GATEWAY }}\n$1anthropic-federation-rule-id: fdrl_1\n$1anthropic-organization-id: org_1",
  );
  const reply = [finish({ path: "tweak", reason: "Small.", spec: SMALL_SPEC })];
  const world = await story({
    secrets: {},
    files: { [WORKFLOW]: keyless, ".pdlc/config.yml": rules(5) },
    script: { triage: once(withUsage(reply, { input_tokens: 48_000 })) },
  });
  world.github.env.ANTHROPIC_BASE_URL = `${world.claude.url}/not-the-gateway`;
  world.github.vars.GATEWAY = `${world.claude.url}/`;
  await world.start();
  expect(world.claude.signIns.exchanged).toHaveLength(1);
  expect(JSON.stringify(world.github.jobs.map(({ inputs }) => inputs))).not.toContain(KEY);
  expect(world.asked("triage")[0]?.model).toBe("claude-opus-5-6");
  expect(world.status()).toMatch(/\$[45]\.\d\d of \$20.00/);

  await world.start({ title: "More points" });
  const second = world.github.pulls().at(-1)!.number;
  expect(world.lastSaid(second)).toMatch(/monthly cap of \$5.00 is used up.*`limits.monthlyUsd`.*`\/pdlc resume`/s);
  expect(world.asked("triage")).toHaveLength(1);

  await world.maya.commit("main", { ".pdlc/config.yml": rules(50) });
  await world.comment("/pdlc resume", { on: second });
  expect(world.lastSaid(second)).toContain("Paused after planning");
});
