import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes besides 0 that are answers and not faults. */
  answers?: readonly number[];
  /** The command only reads objects that it names by id, so a success can be remembered. */
  isFixed?: boolean;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

export class GitError extends Error {
  constructor(args: readonly string[], detail: string) {
    super(`git ${args[0]} failed: ${detail.trim()}`);
    this.name = "GitError";
  }
}

const REMEMBERED = 64;
const REMEMBERED_BYTES = 1024 * 1024;
const SAFE_SETTINGS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "core.quotePath=false", "gc.auto=0"];
/** Git writes a large tree with one process for each core. */
const SETTINGS = [...SAFE_SETTINGS, "checkout.workers=0"];
const INHERITED = /^(PATH|SYSTEMROOT|TMPDIR|(HTTPS?|NO)_PROXY|GIT_SSL_CAINFO|SSL_CERT_(FILE|DIR))$/i;

/** Runs git with none of the machine's settings, so no hook, filter, monitor or pager of anyone's can start. */
export class Git {
  readonly #cwd: string;
  readonly #env: Record<string, string | undefined>;
  readonly #remembered = new Map<string, Promise<GitResult>>();

  constructor(cwd: string, env: Record<string, string | undefined> = {}) {
    this.#cwd = cwd;
    this.#env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_LITERAL_PATHSPECS: "1",
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...env,
    };
  }

  run(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    if (!options.isFixed) return this.#start(args, options);
    const remembered = this.#remembered;
    const key = [...args, options.input].join("\0");
    const result = remembered.get(key) ?? this.#start(args, options);
    remembered.delete(key);
    remembered.set(key, result);
    const [oldest = ""] = remembered.keys();
    if (remembered.size > REMEMBERED) remembered.delete(oldest);
    const forget = (): boolean => remembered.delete(key);
    result.then(({ code, stdout }) => (code !== 0 || stdout.length > REMEMBERED_BYTES) && forget(), forget);
    return result;
  }

  #start(args: readonly string[], { input, env, answers = [] }: GitOptions): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = execFile(
        "git",
        withSettings(args),
        { cwd: this.#cwd, env: { ...this.#env, ...env }, encoding: "buffer", maxBuffer: LIMITS.gitOutputBytes },
        (error, stdout, stderr) => {
          const code = error ? error.code : 0;
          if (typeof code === "number" && (code === 0 || answers.includes(code))) {
            resolve({ code, stdout, stderr: stderr.toString() });
          } else reject(this.faultOf(args, error, stderr.toString()));
        },
      );
      // Git may exit before it reads its input, and its exit code then says why.
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  /** A command that answers while it is being asked. */
  open(args: readonly string[]): ChildProcessWithoutNullStreams {
    return spawn("git", withSettings(args), { cwd: this.#cwd, env: this.#env });
  }

  faultOf(args: readonly string[], error: { code?: unknown; message: string } | null, said: string = ""): Error {
    return error?.code === "ENOENT" && existsSync(this.#cwd)
      ? new PdlcError("Git is not on the PATH.", "Install git 2.38 or later.")
      : new GitError(args, said || (error?.message ?? ""));
  }

  /** Standard output, less its last line end. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, "");
  }

  /** Standard output of a command run with `-z`. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).stdout.toString().split("\0").filter(Boolean);
  }
}

function withSettings(args: readonly string[]): string[] {
  return [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
}
