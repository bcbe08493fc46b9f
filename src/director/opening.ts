import { contextOf, done, latest, pathOf, pullOf } from "../run/history.ts";
import type { Question } from "../run/outcomes.ts";
import type { RunState } from "../run/state.ts";
import type { Note } from "../run/steps.ts";
import { ask, run, type Stage } from "./move.ts";

export const opening: Stage = (state) => {
  if (!latest(state, "branch")) return run({ kind: "branch" });
  return pullOf(state) ? undefined : run({ kind: "pull" });
};

/** Chooses the path. On the two short paths the same step writes the small spec. */
export const triage: Stage = (state) => {
  const chosen = state.chosenPath?.path;
  const last = latest(state, "triage");
  if (chosen === "full" || latest(state, "branch")?.outcome.spec) return undefined;
  const notes = [...clarifications(state), ...revisions(state)];
  const again = run({ kind: "triage", path: chosen ?? (last?.outcome.plan && last.outcome.path), notes });
  if (!last || (chosen && chosen !== last.outcome.path)) return again;
  const { question, path } = last.outcome;
  const hasNews = notes.length > last.step.notes.length;
  if (question) return hasNews ? again : ask(state, { key: `unclear:${last.id}`, reason: "unclear", cause: question });
  return path !== "full" && hasNews ? again : undefined;
};

/** P0. No feature is built without a product context; a bug fix goes ahead on the draft. */
export const productContext: Stage = (state, { config }) => {
  if (!contextOf(state)) return run({ kind: "context" });
  const [draft, redraft] = done(state, "context");
  if (!draft || redraft || pathOf(state) === "fix") return undefined;
  // A project with no test command needs its stack approved too, and one approval covers both.
  const withStack = state.waits.find(
    ({ key, reason, questions }) => reason === "equipment" && questions && state.answers.has(key),
  );
  if (!config.commands.test || withStack) {
    const answer = withStack && state.answers.get(withStack.key)?.text;
    return answer ? run({ kind: "context", answer }) : undefined;
  }
  const key = `context:${draft.id}`;
  const cause = "This repository has no product context, so pdlc drafted one from the code.";
  const answer = state.answers.get(key)?.text;
  return answer
    ? run({ kind: "context", answer })
    : ask(state, { key, reason: "context", cause, questions: draft.outcome.questions });
};

/** The questions of a drafted product context that no maintainer has yet approved or answered. */
export function unaskedQuestions(state: RunState): Question[] | undefined {
  const isSettled = state.waits.some(
    ({ key, reason }) => ["context", "equipment"].includes(reason) && state.answers.has(key),
  );
  return isSettled ? undefined : latest(state, "context")?.outcome.questions;
}

export function revisions(state: RunState): Note[] {
  const requests = state.requests.filter(({ kind }) => kind === "revise");
  return requests.map(({ key, text }) => ({ key, text: `A maintainer asks for this change: ${text}` }));
}

/** What people answered when the request was unclear. */
export function clarifications(state: RunState): Note[] {
  return done(state, "triage").flatMap(({ id, outcome }) => {
    const answer = state.answers.get(`unclear:${id}`);
    if (!answer) return [];
    return [
      {
        key: answer.key,
        text: `Asked "${outcome.question}", a maintainer said: ${answer.text ?? "use your judgement"}`,
      },
    ];
  });
}
