import { z } from "zod";
import prompt from "../prompts/splitter.md?raw";
import { defineRole } from "./role.ts";

const feature = z.object({
  title: z.string().min(1).max(120),
  description: z.string().min(1).max(10_000),
  criteria: z.array(z.string()).describe("Criterion ids, such as 1.2"),
  files: z.array(z.string().min(1)).min(1).max(200),
  after: z.array(z.int()).describe("The features that it needs, by their place in this list, from 1"),
});

export const splitter = defineRole(
  prompt,
  "high",
  z.object({ features: z.array(feature).max(10), reason: z.string().min(1).max(1000) }),
);
