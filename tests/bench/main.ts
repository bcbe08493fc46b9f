// npm run -s bench -- [--json] [--seed <n>] [--only <section>]
import { parseArgs } from "node:util";

/** A section's figures. Their keys become keys of the one object that is printed. */
type Section = (seed: number) => Promise<object>;

const SECTIONS: Record<string, Section> = {
  planning: async (seed) => (await import("./planning.ts")).benchPlanning(seed),
  reports: async () => ({ reports: await (await import("./reports.ts")).benchReports() }),
  traffic: async () => (await import("./traffic.ts")).benchTraffic(),
  parallel: async (seed) => (await import("./parallel.ts")).benchParallel(seed),
  features: async () => ({ features: await (await import("./features.ts")).benchFeatures() }),
  cli: async () => (await import("./cli.ts")).benchCli(),
  app: async () => (await import("./app.ts")).benchApp(),
};

function options() {
  try {
    const { values } = parseArgs({
      options: {
        json: { type: "boolean", default: false },
        seed: { type: "string", default: "1" },
        only: { type: "string", multiple: true, default: Object.keys(SECTIONS) },
      },
    });
    const unknown = values.only.find((name) => !Object.hasOwn(SECTIONS, name));
    if (unknown) throw new Error(`There is no section ${unknown}. Choose from ${Object.keys(SECTIONS).join(", ")}.`);
    if (!/^\d{1,15}$/.test(values.seed)) throw new Error("--seed takes a whole number.");
    return { ...values, seed: Number(values.seed) };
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

const { json, seed, only } = options();
const all: Record<string, unknown> = { seed };
// One at a time, so that no section's time holds another's work.
for (const name of only) {
  console.error(`Measuring ${name}…`);
  const figures = JSON.parse(JSON.stringify(await SECTIONS[name]!(seed), rounded));
  Object.assign(all, figures);
  if (!json) show(figures);
}
if (json) console.log(JSON.stringify(all));
