// npm run -s bench -- [--json] [--seed <n>] [--only <section>] [--rounds <n>] [--peer <folder>] [--large <repository>]
import { parseArgs } from "node:util";

/** A section's figures. Their keys become keys of the one object that is printed. */
type Section = (seed: number, given: { rounds: number; peer?: string; large?: string }) => Promise<object>;

const SECTIONS: Record<string, Section> = {
  planning: async (seed) => (await import("./planning.ts")).benchPlanning(seed),
  reports: async () => ({ reports: await (await import("./reports.ts")).benchReports() }),
  traffic: async () => (await import("./traffic.ts")).benchTraffic(),
  parallel: async (seed) => (await import("./parallel.ts")).benchParallel(seed),
  features: async () => ({ features: await (await import("./features.ts")).benchFeatures() }),
  growth: async () => ({ growth: await (await import("./growth.ts")).benchGrowth() }),
  cli: async () => (await import("./cli.ts")).benchCli(),
  app: async () => (await import("./app.ts")).benchApp(),
  overhead: async (_, given) => (await import("./overhead.ts")).benchOverhead(given),
  scale: async (_, { large }) => (await import("./scale.ts")).benchScale(large),
};

function options() {
  try {
    const { values } = parseArgs({
      options: {
        json: { type: "boolean", default: false },
        seed: { type: "string", default: "1" },
        rounds: { type: "string", default: "5" },
        peer: { type: "string" },
        large: { type: "string" },
        only: { type: "string", multiple: true, default: Object.keys(SECTIONS) },
      },
    });
    const unknown = values.only.find((name) => !Object.hasOwn(SECTIONS, name));
    if (unknown) throw new Error(`There is no section ${unknown}. Choose from ${Object.keys(SECTIONS).join(", ")}.`);
    if (!/^\d{1,15}$/.test(values.seed)) throw new Error("--seed takes a whole number.");
    if (!/^[1-9]\d?$/.test(values.rounds)) throw new Error("--rounds takes a number from 1 to 99.");
    return { ...values, seed: Number(values.seed), rounds: Number(values.rounds) };
  } catch (error) {
    console.error((error as Error).message);
    return process.exit(2);
  }
}

function show(figures: Record<string, unknown>): void {
  const entries = Object.entries(figures);
  const plain = entries.filter(([, value]) => typeof value !== "object");
  if (plain.length > 0) console.table(Object.fromEntries(plain.map(([key, value]) => [key, { value }])));
  for (const [key, value] of entries.filter((entry) => !plain.includes(entry))) {
    console.log(key);
    console.table(value);
  }
}

const rounded = (_key: string, value: unknown) => (typeof value === "number" ? Number(value.toFixed(3)) : value);

const { json, seed, only, ...given } = options();
const all: Record<string, unknown> = { seed };
// One at a time, so that no section's time holds another's work.
for (const name of only) {
  console.error(`Measuring ${name}…`);
  const figures = JSON.parse(JSON.stringify(await SECTIONS[name]!(seed, given), rounded));
  Object.assign(all, figures);
  if (!json) show(figures);
}
if (json) console.log(JSON.stringify(all));
