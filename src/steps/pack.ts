import type { Part } from "../agents/agent.ts";
import { tagged } from "../agents/roles/role.ts";
import { LIMITS } from "../core/limits.ts";
import { listing } from "../core/lines.ts";
import { groupBy } from "../core/lists.ts";
import { clip, clipMiddle, normalise, requireText } from "../core/text.ts";
import { CONTEXT_PATH, HOUSE_RULES_PATH, specNameOf } from "../run/names.ts";
import { stackOf } from "../run/stack.ts";
import type { Note } from "../run/steps.ts";
import { flowsPath } from "../spec/flows.ts";
import type { StepContext } from "./context.ts";
import { specPaths } from "./protected.ts";
import { roomFor } from "./room.ts";
import { startingFiles } from "./starting-files.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "MAP.md"];
export const CONTEXT_PATHS = [CONTEXT_PATH, ".claude/product-context.md"];
const HOUSE_RULES_PATHS = [HOUSE_RULES_PATH, ".claude/validation-criteria.md"];
const LISTED_FILES = 300;
const FILES_CHARACTERS = 160_000;

/** The repository's own instructions, from the base: a change cannot instruct those who build or judge it. */
export async function instructions({ repository, trunk }: StepContext): Promise<string[]> {
  const files = await repository.readFiles(trunk, INSTRUCTION_FILES);
  return [...files].map(([name, text]) => tagged("instructions", guidance(name, text), name));
}

/** Every path of a small repository; the folders of a large one. */
export async function layout({ repository, head }: StepContext): Promise<string> {
  const files = (await repository.listFiles(head)).filter((file) => !file.startsWith(".pdlc/"));
  if (files.length <= LISTED_FILES) return tagged("layout", files.join("\n"));
  const folders = groupBy(files, (file) =>
    file.includes("/") ? `${file.split("/").slice(0, -1).slice(0, 2).join("/")}/` : file,
  );
  const lines = [...folders].map(([name, inside]) => (name.endsWith("/") ? `${name} (${inside.length} files)` : name));
  return tagged("layout", clip(lines.join("\n"), 12_000));
}

export async function request(context: StepContext): Promise<Part[]> {
  const { title, body, labels, kind } = context.state.origin;
  const text = `${title}\n${labels.length > 0 ? `Labels: ${labels.join(", ")}\n` : ""}\n${normalise(body)}`;
  return kind === "pull"
    ? [tagged("pull-request", text)]
    : [tagged("issue", text), ...groundwork(context), ...(await context.screenshots(context.state)).images];
}

function groundwork({ state }: StepContext): string[] {
  return (stackOf(state)?.on ?? []).map(
    ({ number, work }) =>
      `This builds on issue ${number}, whose code is already in the checkout: assume it, and build none of it again.${work ? ` Its spec is in ${work.spec}.` : ""}`,
  );
}

/** A run that drafts the product context has it only on its own branch, at the one path that no Actor can write. */
export async function productContext({ repository, trunk, head, state }: StepContext): Promise<string[]> {
  const [own] = await repository.readFiles(state.origin.kind === "pull" ? trunk : head, [CONTEXT_PATH]);
  const [found] = own ? [own] : await repository.readFiles(trunk, CONTEXT_PATHS);
  return found ? [tagged("product-context", guidance(...found))] : [];
}

export async function houseRules({ repository, trunk }: StepContext): Promise<string[]> {
  const [found] = await repository.readFiles(trunk, HOUSE_RULES_PATHS);
  return found ? [tagged("instructions", guidance(...found), "house rules for critics")] : [];
}

/** A page that people wrote for models. */
export function guidance(file: string, text: string): string {
  return clip(normalise(requireText(file, text)), LIMITS.shownFileCharacters);
}

/** The spec's documents, and its flows. */
export async function specDocuments(
  context: StepContext,
  options: { numbered?: boolean; only?: RegExp } = {},
): Promise<string[]> {
  const { state, repository, head } = context;
  const paths = [...specPaths(state), flowsPath(specNameOf(state))];
  const texts = await repository.readFiles(
    head,
    paths.filter((file) => options.only?.test(file) ?? true),
  );
  return [...texts].map(([name, text]) =>
    tagged("file", options.numbered ? listing(text.trimEnd()) : normalise(text), name),
  );
}

/**
 * What those who plan are shown: the repository, the request and the spec so far. `spec` picks among the spec's
 * documents, and `files` adds to the starting files. A revision finds what has not changed in the prompt cache.
 */
export async function writerPack(
  context: StepContext,
  { spec, files = [] }: { spec?: RegExp | false; files?: readonly string[] } = {},
): Promise<{ pack: Part[]; shared: Part[] }> {
  const [conventions, paths, code, asked, product, documents] = await Promise.all([
    instructions(context),
    layout(context),
    startingFiles(context, files, INSTRUCTION_FILES).then((chosen) => fileTexts(context, context.head, chosen)),
    request(context),
    productContext(context),
    spec === false ? [] : specDocuments(context, { only: spec }),
  ]);
  const project = [...conventions, paths, ...code];
  // Whoever is shown no spec writes the product context, so that is what a revision changes.
  const settled = spec === false ? asked : [...asked, ...product];
  return {
    pack: [...project, ...asked, ...product, ...documents],
    shared: [...settled.slice(-1), ...project.slice(-1)],
  };
}

/** The text of as many of the files as fit; a model reads the rest with its tools. */
export async function fileTexts(
  { repository }: StepContext,
  commit: string,
  paths: readonly string[],
  characters: number = FILES_CHARACTERS,
): Promise<string[]> {
  const fits = roomFor(characters);
  return [...(await repository.readFiles(commit, paths))]
    .filter(([, text]) => !text.includes("\0") && text.length <= LIMITS.shownFileCharacters && fits(text.length))
    .map(([name, text]) => tagged("file", normalise(text), name));
}

export function noteText(notes: readonly Note[]): string {
  return notes.map(({ text }) => `- ${clipMiddle(text, 20_000)}`).join("\n");
}
