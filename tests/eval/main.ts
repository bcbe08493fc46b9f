// `npm run eval`: measures models on planted faults and whole tasks. See docs/eval.md.
import { Command, InvalidArgumentError, Option } from "commander";
import pLimit from "p-limit";
import { modelsSchema } from "../../src/config/models.ts";
import { usd } from "../../src/core/format.ts";
import { plural } from "../../src/core/text.ts";
import { runUnderCap } from "./cap.ts";
import { type Case, readCases } from "./cases.ts";
import { checkCase } from "./check.ts";
import { summarise } from "./score.ts";
import { showSummary } from "./text.ts";
import { runTrial } from "./trial.ts";

const INTERRUPTED = "The trials were interrupted.";

const numberThat = (holds: (value: number) => boolean, wanted: string) => (text: string) => {
  if (text.trim() && Number.isFinite(Number(text)) && holds(Number(text))) return Number(text);
  throw new InvalidArgumentError(`Give ${wanted}.`);
};
const dollars = numberThat((value) => value >= 1, "a number of dollars, from 1");
const count = numberThat((value) => Number.isInteger(value) && value >= 1, "a whole number, from 1");

function price(text: string) {
  const rates = text.split(",").map(numberThat((value) => value >= 0, "three prices, such as 2,10,0.1"));
  if (rates.length !== 3) throw new InvalidArgumentError("Give three prices, such as 2,10,0.1.");
  return { input: rates[0], output: rates[1], cacheRead: rates[2] };
}

const command = new Command("npm run eval --")
  .addOption(new Option("--base-url <url>", "a Messages address (default: Anthropic's)").env("ANTHROPIC_BASE_URL"))
  .addOption(new Option("--api-key <key>", "its key").env("ANTHROPIC_API_KEY"))
  .option("--model <id>", "one model for every role (default: pdlc's own choices)")
  .option("--price <input,output,cacheRead>", "that model's dollars for a million tokens", price)
  .option("--max-usd <dollars>", "the most that all trials together may spend", dollars, 25)
  .option("--only <names>", "sets (tune, report, tasks) or cases, with commas between")
  .option("--parallel <count>", "trials at a time", count, 1)
  .option("--json", "print one JSON value")
  .option("--check", "ask no model, and prove each case's hidden test")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();
const options = command.opts();

function chosenCases(): Case[] {
  const all = readCases();
  const names: string[] | undefined = options.only?.split(",").map((name: string) => name.trim().toLowerCase());
  const isNamed = ({ id }: Case, name: string) => [id, ...id.split("/")].includes(name);
  const unknown = names?.find((name) => !all.some((one) => isNamed(one, name)));
  if (unknown !== undefined) {
    command.error(`No set or case is named "${unknown}". The cases:\n${all.map(({ id }) => id).join("\n")}`);
  }
  return all.filter((one) => names?.some((name) => isNamed(one, name)) ?? true);
}

function chosenModels(): object {
  const { model, price: rates } = options;
  if (!model) return rates ? command.error("--price needs --model.") : {};
  const { prices, ...roles } = modelsSchema.parse({});
  if (!rates && !Object.hasOwn(prices, model)) {
    command.error(`${model} has no known price, so the cap cannot be kept. Give --price too.`);
  }
  const everyRole = Object.fromEntries(Object.keys(roles).map((role) => [role, model]));
  return { ...everyRole, ...(rates && { prices: { [model]: rates } }) };
}

function print(value: object, text: string) {
  console.log(options.json ? JSON.stringify(value, null, 2) : text);
}

async function check(cases: Case[]): Promise<boolean> {
  const checked = await pLimit(options.parallel).map(cases, async (one) => ({
    id: one.id,
    flaws: await checkCase(one),
  }));
  print(checked, checked.map(({ id, flaws }) => `${id}: ${flaws.join("\n") || "holds"}`).join("\n"));
  return checked.every(({ flaws }) => flaws.length === 0);
}

async function measure(cases: Case[]): Promise<boolean> {
  const { apiKey, maxUsd, parallel } = options;
  const baseUrl = options.baseUrl?.trim() || "https://api.anthropic.com";
  if (!apiKey?.trim()) command.error("The trials need a model key. Set ANTHROPIC_API_KEY, or give --api-key.");
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    command.error("The Messages address is not a URL. Give one such as https://api.anthropic.com.");
  }
  const access = { baseUrl, apiKey, models: chosenModels() };
  console.error(`${plural(cases.length, "trial")} against ${new URL(baseUrl).host}, spending at most ${usd(maxUsd)}.`);
  let interrupted = false;
  const stop = new Promise<never>((_, reject) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => reject(new Error(INTERRUPTED)));
  });
  stop.catch(() => (interrupted = true));
  const results = await runUnderCap(cases, { maxUsd, parallel }, async (one, budgetUsd) => {
    if (interrupted) return { id: one.id, requests: 0, costUsd: 0, error: INTERRUPTED };
    const result = await runTrial(one, access, budgetUsd, stop);
    console.error(`${one.id} ${result.error ? `stopped: ${result.error}` : "ended"}`);
    return result;
  });
  const summary = summarise(results);
  print({ model: options.model ?? null, maxUsd, ...summary }, showSummary(summary));
  return summary.met;
}

process.exitCode = (await (options.check ? check : measure)(chosenCases())) ? 0 : 1;
