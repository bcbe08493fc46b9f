import { explain, messageOf, PdlcError } from "../core/errors.ts";
import type { GitHub } from "../github/client.ts";
import { GATE_CONTEXT } from "../run/identity.ts";
import { hasWorkflows, SECRET, SETTINGS, type Setting } from "./settings.ts";
import type { Talk } from "./talk.ts";

export interface SettingOutcome {
  id: Setting["id"];
  /** `planned` is what a dry run would do, and `waiting` a required check whose workflows are not merged yet. */
  outcome: "done" | "already" | "planned" | "waiting" | "left" | "failed";
  /** What remains for a person. */
  next?: string;
}

interface Choices {
  gateOnly: boolean;
  dryRun: boolean;
  /** The model key in the environment. */
  key: string;
}

/** Offers each setting that the repository lacks. One that is there, a secret above all, is never replaced. */
export async function offerSettings(
  github: GitHub | PdlcError,
  choices: Choices,
  talk: Talk,
): Promise<SettingOutcome[]> {
  const settings = SETTINGS.filter(({ forGate }) => forGate || !choices.gateOnly);
  if (github instanceof PdlcError) {
    talk.say("note", `${explain(github)} Then \`pdlc init\` can do the steps on GitHub for you.`);
    return settings.map(({ id, byHand }) => ({ id, outcome: "left", next: byHand }));
  }
  talk.say("note", `The repository is ${github.url}.`);
  const outcomes: SettingOutcome[] = [];
  for (const setting of settings) {
    const { id, byHand } = setting;
    const outcome = await offer(setting, github, choices, talk).catch((error: unknown) => {
      if (!(error instanceof Error && "status" in error)) throw error;
      talk.say("warn", `GitHub refused the ${id} step: ${messageOf(error)}`);
      return "failed" as const;
    });
    const later = `Once the workflows are on ${github.defaultBranch}, run \`pdlc init\` again to make ${GATE_CONTEXT} required.`;
    outcomes.push({
      id,
      outcome,
      next: outcome === "waiting" ? later : outcome === "left" || outcome === "failed" ? byHand : undefined,
    });
  }
  return outcomes;
}

async function offer(
  setting: Setting,
  github: GitHub,
  choices: Choices,
  talk: Talk,
): Promise<SettingOutcome["outcome"]> {
  if (await setting.isSet(github)) {
    talk.say("good", setting.whenSet);
    return "already";
  }
  if (setting.id === "required-check" && !(await hasWorkflows(github))) return "waiting";
  if (choices.dryRun) {
    talk.say("note", `Would offer: ${setting.offer}`);
    return "planned";
  }
  const key = setting.id === "secret" ? await modelKey(choices.key, talk) : "";
  if (setting.id === "secret" ? !key : !(await talk.confirm(setting.offer))) return "left";
  await setting.set(github, key);
  talk.say("good", setting.whenSet);
  return "done";
}

async function modelKey(inEnvironment: string, talk: Talk): Promise<string> {
  const question = `Store the key in your ${SECRET} as an Actions secret? Whoever can push can then use it.`;
  if (inEnvironment && (await talk.confirm(question))) return inEnvironment;
  return (
    await talk.secret(`Paste a Claude API key to store as the Actions secret ${SECRET}, or leave this empty.`)
  ).trim();
}
