import { expect, test } from "vitest";
import { onDemand } from "../../src/workspace/on-demand.ts";

function lender() {
  const log: string[] = [];
  const lend = async (hold) => {
    log.push("lent");
    return hold("workspace").then(
      () => log.push("returned"),
      () => log.push("discarded"),
    );
  };
  return { log, lend };
}

test("nothing is borrowed unless it is asked for, and then once, until the end", async () => {
  const { log, lend } = lender();
  expect(await onDemand(lend, async () => "unused")).toBe("unused");
  expect(log).toEqual([]);
  expect(await onDemand(lend, async (open) => [await open(), await open(), ...log])).toEqual([
    "workspace",
    "workspace",
    "lent",
  ]);
  expect(log).toEqual(["lent", "returned"]);
});

test("the lender hears of the user's fault, and the user of the lender's", async () => {
  const { log, lend } = lender();
  await expect(onDemand(lend, (open) => open().then(() => Promise.reject(new Error("use"))))).rejects.toThrow("use");
  expect(log).toEqual(["lent", "discarded"]);
  await expect(
    onDemand(
      () => Promise.reject(new Error("set-up")),
      (open) => open(),
    ),
  ).rejects.toThrow("set-up");
});
