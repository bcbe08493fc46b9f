import { z } from "zod";

const usd = z.number().nonnegative();

/** USD for a million tokens. */
const price = z.strictObject({
  input: usd.describe("Tokens that are sent."),
  output: usd.describe("Tokens that the model writes."),
  cacheRead: usd.describe("Tokens that are read from the prompt cache."),
});
const modelPrice = price.extend({
  long: price
    .extend({ above: z.int().positive().describe("The length in tokens past which a prompt is long.") })
    .optional()
    .describe("The price of a request with a long prompt."),
});
export type Price = z.infer<typeof modelPrice>;

const OPUS = "claude-opus-5-6";
const SONNET = "claude-sonnet-5-6";
const HAIKU = "claude-haiku-5-5";

const LIST_PRICES: Record<string, Price> = {
  [OPUS]: { input: 4, output: 20, cacheRead: 0.2 },
  [SONNET]: { input: 2, output: 10, cacheRead: 0.1 },
  "claude-fable-5-2": { input: 8, output: 40, cacheRead: 0.2 },
  [HAIKU]: {
    input: 0.1,
    output: 0.5,
    cacheRead: 0.01,
    long: { above: 100_000, input: 0.5, output: 2.5, cacheRead: 0.05 },
  },
};

const model = (fallback: string): z.ZodDefault<z.ZodString> => z.string().trim().min(1).default(fallback);

export const modelsSchema = z
  .strictObject({
    triage: model(SONNET).describe("Chooses a request's path."),
    context: model(OPUS).describe("Drafts the product context."),
    analyst: model(OPUS).describe("Writes the requirements."),
    architect: model(OPUS).describe("Writes the design and the tasks."),
    specCritic: model(OPUS).describe("Reviews a spec, as ADVOCATE and SKEPTIC."),
    productSkeptic: model(OPUS).describe("Asks whether the feature should be built."),
    actorLow: model(HAIKU).describe("Builds tasks of low complexity."),
    actorStandard: model(SONNET).describe("Builds tasks of standard complexity."),
    actorHigh: model(OPUS).describe("Builds tasks of high complexity."),
    critic: model(SONNET).describe("Reviews code."),
    director: model(OPUS).describe("Rules on split verdicts."),
    writer: model(SONNET).describe("Writes the retrospective and the docs."),
    prices: z
      .record(z.string(), modelPrice)
      .prefault({})
      .transform((own) => ({ ...LIST_PRICES, ...own }))
      .describe("US dollars for a million tokens, by model. Needed for a model that pdlc has no price for."),
  })
  .superRefine(({ prices, ...roles }, context) => {
    for (const [role, id] of Object.entries(roles)) {
      if (Object.hasOwn(prices, id)) continue;
      const message = `${id} has no price, so the budget cannot be kept; add it under models.prices`;
      context.addIssue({ code: "custom", path: [role], message });
    }
  });

export type ModelRole = Exclude<keyof z.infer<typeof modelsSchema>, "prices">;
