import { z } from "zod";

/** An issue that a run builds on, and how far it has come. */
export const prerequisiteSchema = z.object({
  number: z.int(),
  /** `converged`: its work and reviews are done. `closed`: without merging, or it builds on one that was. */
  standing: z.enum(["working", "converged", "merged", "closed"]),
  /** What pdlc built for it, once it has converged. */
  work: z
    .object({
      branch: z.string(),
      head: z.string(),
      spec: z.string(),
      /** The commits that hold what maintainers approved for it: dependencies, and a first configuration. */
      equipped: z.array(z.string()),
    })
    .optional(),
});
export type Prerequisite = z.infer<typeof prerequisiteSchema>;

/** One of the features that an issue is split into. Features name each other by their place in the list, from 1. */
const featureSchema = z.object({
  title: z.string(),
  description: z.string(),
  criteria: z.array(z.string()),
  files: z.array(z.string()),
  after: z.array(z.int()),
  /** Those among `after` that it does not need, but shares files with. */
  shares: z.array(z.object({ place: z.int(), files: z.array(z.string()) })),
});
export type Feature = z.infer<typeof featureSchema>;

export const familySteps = [
  z.object({ kind: z.literal("split"), request: z.string() }),
  z.object({ kind: z.literal("delegate") }),
  z.object({ kind: z.literal("stack"), on: z.array(prerequisiteSchema) }),
  z.object({ kind: z.literal("retarget"), base: z.string() }),
] as const;

export const familyOutcomes = [
  /** With no features, `reason` says why the work is best left whole. */
  z.object({ kind: z.literal("split"), features: z.array(featureSchema), reason: z.string() }),
  /** The sub-issue of each feature. */
  z.object({ kind: z.literal("delegate"), issues: z.array(z.int()) }),
  z.object({
    kind: z.literal("stack"),
    /** The commit that the run's own change is measured against, and the branch that its pull request targets. */
    foundation: z.object({ commit: z.string(), branch: z.string() }).optional(),
    /** Without a foundation, where the prerequisites conflict. With one, where it conflicts with the run's own work. */
    conflicts: z.array(z.string()),
  }),
  z.object({ kind: z.literal("retarget"), base: z.string() }),
] as const;
