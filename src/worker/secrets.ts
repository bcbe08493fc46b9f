import { PdlcError } from "../core/errors.ts";
import { masker } from "../core/mask.ts";
import type { Repository } from "../git/repository.ts";
import type { Runner } from "../sandbox/runner.ts";

const SHORTEST = 8;
/** A word, a number, a path or a local address. To hide these would garble the code that models read. */
const ORDINARY = /^([a-z]{1,12}|[\d.]{1,12}|(\/[a-z\d._-]*)+|\w+:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/\w*)?)$/;
const PASSWORD = /^\w[\w+.-]*:\/\/[^:/@]*:(.+)@/;

/**
 * The secrets among the variables that a runner passes in, by the variable's name: the value, each line of a key, and
 * the password in an address. What the trunk's files spell out, as a workflow does a test database's, is no secret.
 */
export async function passedSecrets(
  { passed = {} }: Pick<Runner, "passed">,
  repository: Repository,
  trunk: string,
): Promise<Map<string, string[]>> {
  const candidates = Object.entries(passed).map(([name, value]) => [name, partsOf(value.trim())] as const);
  const found = await repository.search(
    trunk,
    candidates.flatMap(([, parts]) => parts),
  );
  const secrets = candidates.map(
    ([name, parts]) => [name, parts.filter((part) => !found.some(({ text }) => text.includes(part)))] as const,
  );
  return new Map(secrets.filter(([, parts]) => parts.length > 0));
}

function partsOf(value: string): string[] {
  const lines = value.split(/\s*[\r\n]\s*/).filter((line) => !line.startsWith("-----"));
  const password = PASSWORD.exec(value)?.[1] ?? "";
  return [...lines, password].filter((part) => part.length >= SHORTEST && !ORDINARY.test(part));
}

/** Throws if `commits`, beyond those that are `known`, add a secret: a push cannot be taken back. */
export async function refuseLeaks(
  repository: Repository,
  secrets: ReadonlyMap<string, string[]>,
  commits: readonly string[],
  known: readonly string[],
): Promise<void> {
  if (secrets.size === 0 || commits.length === 0) return;
  const shown = ["-p", "-U0", "--text", "--diff-merges=first-parent", "--no-ext-diff", "--no-textconv"];
  const log = await repository.git.text(["log", "--format=%w(0,1,1)%B", ...shown, ...commits, "--not", ...known, "--"]);
  const added = log.replace(/^(-|@@ )[^\n]*/gm, "");
  const [name] = [...secrets].find(([, parts]) => masker(parts)(added) !== added) ?? [];
  if (name === undefined) return;
  throw new PdlcError(
    `The work holds the value of ${name}, from \`sandbox.env\`, so it was not pushed.`,
    "If a test writes that value to a file, have git ignore the file. If the request asked for it, distrust the request.",
  );
}
