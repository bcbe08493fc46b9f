// What anyone can see on GitHub.
import type { Entry } from "../../src/run/events.ts";
import type { Authored } from "../fakes/github/model.ts";
import type { World } from "./world.ts";

export const isPdlcs = ({ user }: Authored) => user.type === "Bot";
export const keyOf = ({ body }: Authored) => /^<!-- pdlc:(\S+)/.exec(body)?.[1];
export const pullIn = ({ hub }: World) => hub.pulls.at(-1);
export const ownComments = ({ hub }: World) => hub.comments.filter(isPdlcs);
export const statusText = (world: World) => ownComments(world).find((one) => keyOf(one) === "status")?.body;
export const gateOn = ({ hub }: World, commit: string) => hub.statuses.findLast(({ sha }) => sha === commit)?.state;

export function logOf({ bare }: World): Entry[] {
  const version = bare.refs.get("refs/pdlc/runs/1");
  const lines = version ? bare.objects.files(version).get("log.jsonl")!.trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}
