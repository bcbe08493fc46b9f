import { tagged } from "../agents/roles/role.ts";
import { reflector } from "../agents/roles/writers.ts";
import { runQa } from "../evidence/suite.ts";
import type { RefUpdate } from "../git/remote.ts";
import { landings, latest } from "../run/history.ts";
import { CONTEXT_PATH, HOUSE_RULES_PATH, recordPathsOf } from "../run/names.ts";
import type { Reflection } from "../run/outcomes.ts";
import { decisionLog, retrospective, surprises } from "../view/records.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { houseRules, productContext, specDocuments } from "./pack.ts";

export const qa: StepRunner<"qa"> = async (_step, context) => {
  const { state, config, head, workshop, signal } = context;
  const result = await workshop.ready(context, head, (workspace) => runQa(workspace, config, signal));
  const failure = result.passed ? undefined : { report: result.report, signature: result.signature };
  return { outcome: { kind: "qa", digest: state.digest ?? "", failure } };
};

/** Writes the retrospective and the decision log, which no review is bound to. */
export const retro: StepRunner<"retro"> = async ({ reflect }, context) => {
  const { state, repository, head } = context;
  // A run that went to plan leaves a model nothing to say.
  const { reflection, refs } =
    reflect && surprises(state).length > 0
      ? await reflectOn(context)
      : { reflection: latest(state, "retro")?.outcome.reflection, refs: [] };
  const paths = recordPathsOf(state);
  const edits = { [paths.retro]: `${retrospective(state, reflection)}\n`, [paths.decisions]: decisionLog(state) };
  return {
    outcome: { kind: "retro", reflection },
    land: await repository.commitEdits(head, edits, "Write the retrospective and the decision log"),
    refs,
  };
};

/** A lesson goes on a branch of its own, for a person to take or leave. */
async function reflectOn(context: StepContext): Promise<{ reflection: Reflection; refs: RefUpdate[] }> {
  const { state, repository, trunk } = context;
  const record = [
    ...landings(state).map(({ job, work }) => `${job.kind} ${job.subject}: ${work.summary}`),
    ...surprises(state),
  ];
  const pack = await Promise.all([
    houseRules(context),
    productContext(context),
    specDocuments(context, { only: /(requirements|tasks)\.md$/ }),
  ]);
  const { lesson, ...reflection } = await context.play(reflector, "writer", {
    pack: [...pack.flat(), tagged("record", record.join("\n"))],
    brief: "Write the reflection.",
    tools: [],
  });
  if (!lesson) return { reflection, refs: [] };

  const known = await repository.readFiles(trunk, [CONTEXT_PATH, HOUSE_RULES_PATH]);
  const file = lesson.for === "product-context" && known.has(CONTEXT_PATH) ? CONTEXT_PATH : HOUSE_RULES_PATH;
  const before = (known.get(file) ?? "# House rules").trimEnd();
  const heading = /^## Lessons\s*(^- .*\s*)*(?![\s\S])/m.test(before) ? "\n" : "\n\n## Lessons\n\n";
  const commit = await repository.commitEdits(
    trunk,
    { [file]: `${before}${heading}- ${lesson.text.replace(/\s+/g, " ")}\n` },
    "Record a lesson",
  );
  const branch = `pdlc-lesson/${state.origin.number}`;
  return {
    reflection: { ...reflection, lesson: { file, text: lesson.text, branch } },
    refs: [{ ref: `refs/heads/${branch}`, commit }],
  };
}
