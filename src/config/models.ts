import { z } from "zod";

const usd = z.number().nonnegative();

/** USD for a million tokens. */
const price = z.strictObject({ input: usd, output: usd, cacheRead: usd });
const modelPrice = price.extend({
  /** The price of a request whose prompt is longer than `above` tokens. */
  long: price.extend({ above: z.int().positive() }).optional(),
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
    triage: model(SONNET),
    context: model(OPUS),
    analyst: model(OPUS),
    architect: model(OPUS),
    specCritic: model(OPUS),
    productSkeptic: model(OPUS),
    actorLow: model(HAIKU),
    actorStandard: model(SONNET),
    actorHigh: model(OPUS),
    critic: model(SONNET),
    director: model(OPUS),
    writer: model(SONNET),
    prices: z
      .record(z.string(), modelPrice)
      .prefault({})
      .transform((own) => ({ ...LIST_PRICES, ...own })),
  })
  .superRefine(({ prices, ...roles }, context) => {
    for (const [role, id] of Object.entries(roles)) {
      if (Object.hasOwn(prices, id)) continue;
      const message = `${id} has no price, so the budget cannot be kept; add it under models.prices`;
      context.addIssue({ code: "custom", path: [role], message });
    }
  });

export type ModelRole = Exclude<keyof z.infer<typeof modelsSchema>, "prices">;
