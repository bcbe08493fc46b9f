import { z } from "zod";
import { configSchema } from "./schema.ts";

export const SCHEMA_PATH = ".pdlc/config.schema.json";

/** What editors need to complete and check the configuration. Draft 7 is the one that all of them read. */
export function configJsonSchema(): Record<string, unknown> {
  return { title: "pdlc configuration", ...z.toJSONSchema(configSchema, { io: "input", target: "draft-7" }) };
}
