import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import { deflateSync } from "node:zlib";
import { LIMITS } from "../core/limits.ts";
import { type Git, GitError } from "./git.ts";

interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface Question {
  name: string;
  resolve(found: GitObject | undefined): void;
  reject(error: Error): void;
}

const READ = ["cat-file", "--batch", "-z"];
const IDLE_MS = 3000;

/** Reads and writes single objects. Starting git for each would take longer than the work itself. */
export class Objects {
  readonly #git: Git;
  readonly #folder: string;
  #reader: Reader | undefined;

  constructor(git: Git, folder: string) {
    this.#git = git;
    this.#folder = folder;
  }

  /** The object that an id, or a name such as `<commit>:<file>`, stands for. */
  read(name: string): Promise<GitObject | undefined> {
    if (name.includes("\0")) return Promise.resolve(undefined);
    if (!this.#reader?.isOpen) this.#reader = new Reader(this.#git);
    return this.#reader.ask(name);
  }

  /** Stores a loose object, as git does, and gives its id. Most are so small that waiting on a thread would cost more. */
  async write(type: "blob" | "tree" | "commit", content: Buffer): Promise<string> {
    const whole = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash("sha1").update(whole).digest("hex");
    const folder = path.join(this.#folder, id.slice(0, 2));
    const file = path.join(folder, id.slice(2));
    if (existsSync(file)) return id;
    const draft = path.join(folder, `tmp_obj_${randomUUID()}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(draft, deflateSync(whole, { level: 1 }), { mode: 0o444 });
    renameSync(draft, file);
    return id;
  }
}

/** One `git cat-file`, which answers in order. It keeps this process alive only while it owes an answer. */
class Reader {
  isOpen = true;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #questions: Question[] = [];
  readonly #idle = setTimeout(() => this.#questions.length === 0 && this.#close(), IDLE_MS).unref();
  #chunks: Buffer[] = [];
  #held = 0;
  #needed = 1;
  #answered = 0;
  #bytes = 0;

  constructor(git: Git) {
    const child = git.open(READ);
    this.#child = child;
    let said = "";
    child.stdin.on("error", () => {});
    child.stderr.on("data", (chunk: Buffer) => (said = chunk.toString()));
    child.stdout.on("data", (chunk: Buffer) => this.#hear(chunk));
    child.on("error", (error) => this.#close(git.faultOf(READ, error)));
    child.on("close", () => this.#close(new GitError(READ, said)));
  }

  ask(name: string): Promise<GitObject | undefined> {
    if (this.#questions.length === 0) this.#holdOn("ref");
    this.#child.stdin.write(`${name}\0`);
    return new Promise((resolve, reject) => this.#questions.push({ name, resolve, reject }));
  }

  #hear(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#held += chunk.length;
    this.#bytes += chunk.length;
    if (this.#bytes > LIMITS.gitOutputBytes) return this.#close(new GitError(READ, "the files are too large"));
    if (this.#held < this.#needed) return;
    let rest: Buffer = Buffer.concat(this.#chunks);
    for (let question; (question = this.#questions[this.#answered]); this.#answered += 1) {
      const { length, found } = readAnswer(rest, question.name);
      this.#needed = length;
      if (length > rest.length) break;
      question.resolve(found);
      rest = rest.subarray(length);
    }
    [this.#chunks, this.#held] = [[rest], rest.length];
    if (this.#answered < this.#questions.length) return;
    [this.#chunks, this.#questions.length, this.#answered, this.#bytes, this.#needed] = [[], 0, 0, 0, 1];
    this.#idle.refresh();
    this.#holdOn("unref");
  }

  #holdOn(how: "ref" | "unref"): void {
    const child = this.#child;
    for (const handle of [child, ...(child.stdio as unknown as Socket[])]) handle[how]();
  }

  #close(error?: Error): void {
    this.isOpen = false;
    this.#child.stdin.end();
    this.#child.stdout.destroy();
    if (error) for (const question of this.#questions.splice(0)) question.reject(error);
  }
}

/** The answer at the start of `output`. A length past its end says how much must arrive first. */
function readAnswer(output: Buffer, name: string): { length: number; found?: GitObject } {
  // The answer for a missing file repeats its name, line ends and all.
  const missing = Buffer.from(`${name} missing\n`);
  const start = output.subarray(0, missing.length);
  if (start.equals(missing.subarray(0, start.length)))
    return { length: start.length === missing.length ? missing.length : output.length + 1 };
  const body = output.indexOf("\n") + 1;
  if (body === 0) return { length: output.length + 1 };
  const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)\n$/.exec(output.toString("utf8", 0, body)) ?? [];
  if (!id || !type) return { length: body };
  const end = body + Number(size);
  return { length: end + 1, found: { id, type, content: output.subarray(body, end) } };
}
