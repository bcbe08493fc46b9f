import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/repository.ts";
import { FEATURE } from "../support/script.ts";
import { openTerminal } from "../support/terminal.ts";

test("a request becomes a gated branch, and the checkout stays as it was", async () => {
  const { pdlc, start, git, dir, asked } = await openTerminal(FEATURE, { ".pdlc/product-context.md": null });
  writeFiles(dir, { "README.md": "staged\n" });
  git("add", "README.md");
  writeFiles(dir, { "README.md": "edited\n", "notes.txt": "untracked\n" });
  for (const hook of ["reference-transaction", "pre-receive"])
    writeFileSync(join(dir, ".git/hooks", hook), `#!/bin/sh\necho ran > ${dir}/hook\n`, { mode: 0o755 });
  const files = () => ["README.md", ".git/index", ".git/HEAD"].map((file) => readFileSync(join(dir, file), "base64"));
  const before = files();

  const first = await start(["run", "Loyalty points\n\nA point for each euro."], { cwd: join(dir, "src") }).ended;
  expect(first.status).toBe(1);
  expect(first.stderr).toContain("uncommitted work stays out");
  expect(first.stdout).toMatch(/Is this for one shop only\?.*pdlc resume --approve.*pdlc resume --answer <text>/s);
  expect(first.stdout).not.toContain("\u001b");
  expect(first.stdout).not.toContain("`/pdlc");

  const second = await pdlc("resume", "--answer", "Yes, for good.", "--json");
  expect(second.status).toBe(0);
  expect(JSON.parse(second.stdout)).toMatchObject({
    run: 1,
    status: "ready",
    branch: "pdlc/1-loyalty-points",
    gate: { verdict: "pass" },
    batches: [
      { id: "b1", status: "done" },
      { id: "b2", status: "done" },
    ],
  });
  expect(asked("context")[1]?.brief).toContain("Yes, for good.");
  expect(git("show", "pdlc/1-loyalty-points:src/tier.js")).toContain("gold");
  expect(git("show", "pdlc/1-loyalty-points:README.md")).toContain("Tea shop");
  expect(git("for-each-ref", "--format=%(refname)").split("\n")).toEqual([
    "refs/heads/change",
    "refs/heads/main",
    "refs/heads/pdlc/1-loyalty-points",
    "refs/pdlc/runs/1",
  ]);
  expect(files()).toEqual(before);
  expect(git("status", "--porcelain")).toBe("MM README.md\n?? notes.txt");
  git("fsck", "--no-dangling");
});
