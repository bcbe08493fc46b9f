// Processor time and memory at the usual size and at ten times it. Each figure comes from a fresh process.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { decide } from "../../src/director/decide.ts";
import { readChange } from "../../src/evidence/change.ts";
import { addedSecrets } from "../../src/gate/leaks.ts";
import { classifier } from "../../src/gate/paths.ts";
import { Repository } from "../../src/git/repository.ts";
import { Worktree } from "../../src/git/worktree.ts";
import { parseCommand } from "../../src/run/commands.ts";
import { readEntries, writeEntries } from "../../src/run/serialise.ts";
import { fold } from "../../src/run/state.ts";
import { planBatches } from "../../src/spec/plan.ts";
import { readSpec } from "../../src/spec/spec.ts";
import { diffParts, hunkTest } from "../../src/steps/diff.ts";
import { prose } from "../../src/view/prose.ts";
import { publication } from "../../src/view/publication.ts";
import { Log } from "../support/log.ts";

interface Subject {
  usual: number;
  unit: string;
  /** Writes the input into a folder. */
  make: (size: number, folder: string) => unknown;
  /** Gives how many units it saw. */
  read(folder: string): number | Promise<number>;
}

const SELF = fileURLToPath(import.meta.url);
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const save = (folder: string, text: string, name = "input") => writeFileSync(join(folder, name), text);
const load = (folder: string, name = "input") => readFileSync(join(folder, name), "utf8");
const { policy } = new Log();

/** A commit with no files, and its child with `count` of them. */
async function commitFiles(folder: string, count: number, length: number) {
  const { git } = Repository.create(folder);
  const commit = "commit refs/heads/main\ncommitter a <a@example.test> 0 +0000\ndata 0\n";
  const file = (index: number) => {
    const text = lines(length, (line) => `export const price${line} = ${index};`);
    return `M 644 inline src/area${index % 50}/file${index}.js\ndata ${text.length}\n${text}`;
  };
  await git.run(["fast-import", "--quiet"], { input: `${commit}\n${commit}${lines(count, file)}` });
}

function saveLog(size: number, folder: string) {
  const log = new Log({ costUsd: 0 });
  for (log.play(); log.entries.length < size; log.play()) log.command(`/pdlc fix ${"Mend this. ".repeat(200)}`);
  save(folder, writeEntries(log.entries.slice(0, size)));
}

const SUBJECTS: Record<string, Subject> = {
  issue: {
    usual: 6500,
    unit: "characters",
    make: (size, folder) =>
      save(
        folder,
        lines(size / 50, () => "## Cart\n\n- **Totals** are `wrong`, says @maya in [#1](/1)\n").slice(0, size),
      ),
    read(folder) {
      const text = load(folder);
      parseCommand(text);
      prose(text, text.length);
      return text.length;
    },
  },
  spec: {
    usual: 200,
    unit: "criteria and tasks",
    make(size, folder) {
      const requirement = (n: number) =>
        `### Requirement ${n + 1}: Part\n\n#### Acceptance Criteria\n\n1. It shall work.\n`;
      const task = (n: number) => `- [ ] ${n + 1}. Add \`src/part${n % 80}.js\`\n  - _Requirements: ${n + 1}.1_`;
      save(folder, lines(size, requirement), "requirements.md");
      save(folder, lines(size, task), "tasks.md");
    },
    read(folder) {
      const files = ["requirements.md", "tasks.md"].map((name) => [`spec/${name}`, load(folder, name)] as const);
      const { criteria, tasks } = readSpec("spec", new Map(files));
      return Math.min(criteria.length, planBatches(tasks).flatMap((batch) => batch.tasks).length);
    },
  },
  diff: {
    usual: 300,
    unit: "files of 67 lines",
    make: (size, folder) => commitFiles(folder, size, 67),
    async read(folder) {
      const [repository, range] = [new Repository(folder), { from: "main^", to: "main" }];
      addedSecrets((await readChange(repository, range.from, range.to)).files);
      await hunkTest(repository, range);
      return (await diffParts(repository, [range], () => true)).parts.join("").match(/\(new\)\n/g)!.length;
    },
  },
  repository: {
    usual: 3000,
    unit: "files",
    make: (size, folder) => commitFiles(folder, size, 10),
    async read(folder) {
      const repository = new Repository(folder);
      const commit = await repository.commitEdits("main", { "README.md": "# Shop\n" }, "Start");
      const worktree = await Worktree.create(repository, join(folder, "work"), commit);
      const { isSource } = classifier(policy.config);
      return (await repository.listFiles(await worktree.snapshot())).filter((file) => isSource(file)).length;
    },
  },
  log: {
    usual: 200,
    unit: "events: opened, decided on, rendered and written",
    make: saveLog,
    read(folder) {
      const entries = readEntries("log", load(folder));
      const state = fold(entries)!;
      decide(state, policy, "lease");
      for (const { body } of publication(state, policy.config, { url: "" }).posts) if (typeof body !== "string") body();
      return writeEntries(entries).split("\n").length - 1;
    },
  },
  append: {
    usual: 200,
    unit: "events: folded, decided on and written 100 times",
    make: saveLog,
    read(folder) {
      const entries = readEntries("log", load(folder));
      for (let end = entries.length - 99; end <= entries.length; end += 1) {
        decide(fold(entries.slice(0, end))!, policy, "lease");
        Buffer.from(writeEntries(entries.slice(0, end)));
      }
      return entries.length;
    },
  },
};

export async function benchGrowth() {
  const rows: object[] = [];
  for (const [subject, { usual, unit, make }] of Object.entries(SUBJECTS)) {
    for (const size of [usual, usual * 10]) {
      const folder = mkdtempSync(join(tmpdir(), "pdlc-bench-growth-"));
      try {
        await make(size, folder);
        const args = ["--import", import.meta.resolve("tsx"), SELF, subject, folder];
        const output = execFileSync(process.execPath, args, { env: { PATH: process.env.PATH }, encoding: "utf8" });
        const { seen, ...cost } = JSON.parse(output);
        if (seen !== size) throw new Error(`${subject}: read ${seen} of ${size}.`);
        rows.push({ subject, size, unit, ...cost });
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    }
  }
  return rows;
}

/** `cpuSeconds` and `peakMiB` are Node's own; `seconds` includes git. */
async function readOnce(subject: string, folder: string) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const seen = await SUBJECTS[subject]!.read(folder);
  const { user, system } = process.cpuUsage(cpu);
  const seconds = (performance.now() - start) / 1000;
  return { seen, seconds, cpuSeconds: (user + system) / 1e6, peakMiB: process.resourceUsage().maxRSS / 1024 };
}

if (process.argv[1] === SELF) console.log(JSON.stringify(await readOnce(process.argv[2]!, process.argv[3]!)));
