import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { configJsonSchema } from "../../src/config/json-schema.ts";
import { planOwnFile } from "../../src/setup/files.ts";
import { seal, stamped } from "../../src/setup/stamp.ts";
import { checkWorkflows } from "../../src/setup/workflow-checks.ts";
import { renderWorkflows, WORKFLOW } from "../../src/setup/workflows.ts";
import { story } from "../journeys/story.ts";
import { WORKFLOWS } from "../support/shop.ts";
import { project, recipesOf } from "./support.ts";

const plain = { toolchain: [], ci: ["CI"], gateOnly: false };

describe("the workflows", () => {
  it("are the templates, with the toolchain before pdlc in the work and judge jobs and CI's names", () => {
    const [{ toolchain }] = recipesOf({ "package.json": "{}", ".nvmrc": "v22.3.0\r\n" });
    const written = parse(renderWorkflows({ ...plain, toolchain, ci: ["C++: build, $& test"] })[WORKFLOW]);
    const step = {
      uses: expect.stringMatching(/^actions\/setup-node@[0-9a-f]{40}$/),
      with: { "node-version": "22.3.0", "package-manager-cache": false },
    };
    const expected = parse(WORKFLOWS[WORKFLOW]);
    for (const job of ["work", "judge"]) expected.jobs[job].steps.unshift(step);
    expected.on.workflow_run.workflows = ["pdlc-signal", "C\\+\\+: build, $& test"];
    expect(written).toEqual(expected);
  });

  it("start no run and name no secret for the gate alone", () => {
    const text = renderWorkflows({ ...plain, gateOnly: true })[WORKFLOW];
    expect(text).not.toContain("secrets.");
    expect(Object.keys(parse(text).on)).not.toContain("issues");
  });

  it("judge a person's pull request for the gate alone, with no key", async () => {
    const world = await story({ secrets: {}, files: renderWorkflows({ ...plain, gateOnly: true }) });
    await world.github.as("dev").commit("readme", { "README.md": "# Tea\n" });
    const pull = await world.github.as("dev").openPull({ head: "readme", title: "A readme" });
    await world.settle();
    expect(world.gate(pull)?.state).toBe("success");
  });

  it.each([
    ["", "", ""],
    ["pdlc@v0", "pdlc@v99", "goes with your-org/pdlc@v0"],
    ["  publish:", "  published:", "the job `publish`"],
    ["types: [created]", "types: [edited]", "`issue_comment: created`"],
    [', "CI"]', "]", "does not hear when CI fails"],
    ["statuses: write # posts", "statuses: read #", "`statuses: write` for publish"],
    ["contents: read # fetches the commit", "contents: write #", "The judge job"],
    ["id-token: write", "", ""],
    [/id-token: write([\s\S]*)anthropic-api-key:/g, "$1anthropic-federation-rule-id:", "`id-token: write` for work"],
  ])("are checked after %s becomes %j", (old, edit, fault) => {
    const wanted = renderWorkflows(plain);
    const findings = checkWorkflows(project({ ...wanted, [WORKFLOW]: wanted[WORKFLOW].replaceAll(old, edit) }), wanted);
    const faults = findings.filter(({ status }) => status !== "pass");
    expect(faults).toMatchObject(fault ? [{ summary: expect.stringContaining(fault), fix: expect.any(String) }] : []);
  });
});

it("replaces only its own untouched files", () => {
  const [old, wanted] = [seal(stamped("a: 1\n")), stamped("a: 2\n")];
  const present = [undefined, old, old.replaceAll("\n", "\r\n"), `${old}# mine\n`, "a: 1\n", "{ a: 2 }", "a: ["];
  expect(present.map((text) => planOwnFile("a.yml", wanted, text).action)).toEqual([
    "created",
    "updated",
    "updated",
    "kept",
    "kept",
    "unchanged",
    "kept",
  ]);
});

describe("the JSON Schema", () => {
  it("describes every key", () => {
    const undescribed = (schema, path) => [
      ...Object.entries<any>(schema.properties ?? {}).flatMap(([key, value]) => [
        ...(value.description ? [] : [path + key]),
        ...undescribed(value, `${path}${key}.`),
      ]),
      ...(schema.additionalProperties ? undescribed(schema.additionalProperties, `${path}*.`) : []),
    ];
    expect(undescribed(configJsonSchema(), "")).toEqual([]);
  });

  it("takes what pdlc takes, and refuses a misspelt key or a bad value", () => {
    const validate = new Ajv().compile(configJsonSchema());
    const files = [
      {},
      { reports: { junit: "a.xml", coverage: ["b"] } },
      { gate: { coverag: 1 } },
      { gate: { coverage: 101 } },
    ];
    expect(files.map((file) => validate(file))).toEqual([true, true, false, false]);
  });
});
