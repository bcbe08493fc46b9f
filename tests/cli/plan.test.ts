import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";

const project = fileURLToPath(new URL("../..", import.meta.url));
const cli = join(process.env.PDLC_DIST ?? join(project, "dist"), "cli.js");

function pdlc(files: Record<string, string | Uint8Array>, ...args) {
  const cwd = mkdtempSync(join(tmpdir(), "pdlc-plan-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return spawnSync(process.execPath, [cli, ...args], { cwd, encoding: "utf8", env: {} });
}

const spec = {
  "requirements.md": "### Requirement 1\n\n#### Acceptance Criteria\n\n1. It shall add up.\n",
  "Tasks.md":
    "- [x] 1. Set up\n- [ ] 2. (P) \u001b[31mAdd a.js\n- [ ] 3. (P) Test a.js\n- [ ] 4. (P) Add b.js\n- [ ] 5. Wire c.js\n- [ ]* 6. Polish\n",
};

describe("pdlc plan", () => {
  it("prints one JSON value", () => {
    const { status, stdout } = pdlc(spec, "plan", ".", "--json");
    const { criteria, tasks, batches } = JSON.parse(stdout);
    expect(status).toBe(0);
    expect(criteria).toEqual([{ id: "1.1", text: "It shall add up." }]);
    expect(tasks[0]).toMatchObject({ id: "1", title: "Set up", done: true, optional: false, blocked: false });
    expect(batches).toMatchObject([
      { id: "b1", tasks: ["2", "3"], after: [], strategy: "S1" },
      { id: "b2", tasks: ["4"], after: [], strategy: "S1" },
      { id: "b3", tasks: ["5"], after: ["b1", "b2"], strategy: "S1" },
    ]);
  });

  it("draws the graph, with no escape sequence from the spec", () => {
    const { stdout } = pdlc(spec, "plan", "./");
    expect(stdout).toContain("2 Add a.js");
    expect(stdout).not.toContain("\u001b");
    expect(stdout).toContain("● b3 ← b1, b2");
    expect(stdout).toContain("Critical path (●): b1 → b3\nAgent runs: 9, against 12 at three for each task (3 saved)");
    expect(stdout).toContain("Optional, not planned: 6");
  });

  it.each([
    [{}, ["plan", "gone"], /There is no folder gone/],
    [{}, ["plan", "."], /has no requirements.md/],
    [{ "tasks.md": "1. Build it" }, ["plan", "."], /has no checkboxes/],
    [{ "tasks.md": Buffer.from("- [ ] 1. café", "latin1") }, ["plan", "."], /UTF-8/],
    [
      { "tasks.md": "- [ ] 1. a _Depends: 2_\n- [ ] 2. b _Depends: 1_" },
      ["plan", ".", "--json"],
      /cycle: 1 → 2 → 1\.\nRemove/,
    ],
    [{}, ["plan"], /missing required argument/],
    [{}, ["plna"], /Did you mean plan/],
    [{}, [], /Usage: pdlc/],
  ])("exits 2 and says why: %j %j", (files, args, cause) => {
    expect(pdlc(files, ...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(cause) });
  });
});

describe("pdlc", () => {
  it("prints its version and examples", () => {
    const { version } = JSON.parse(readFileSync(join(project, "package.json"), "utf8"));
    expect(pdlc({}, "--version")).toMatchObject({ status: 0, stdout: `${version}\n` });
    expect(pdlc({}, "--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("Examples:") });
  });
});
