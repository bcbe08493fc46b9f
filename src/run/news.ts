import type { Command } from "./commands.ts";
import type { Request, RunEvent } from "./events.ts";

/** What has happened outside the log. */
export interface News {
  /** Oldest first. */
  commands: Command[];
  requests: Request[];
  /** Changes to the pull request and to the repository's own CI. */
  events: RunEvent[];
}
