import { readFileSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { masker } from "../../src/core/mask.ts";
import { overwriteInside, readInside } from "../../src/evidence/tree-files.ts";
import { passedSecrets, refuseLeaks } from "../../src/worker/secrets.ts";
import { checkout, scratchFolder, writeFiles } from "../support/repository.ts";

test("a secret is masked as it is, in JSON, in an address and in base64, also when it is learnt later", () => {
  const secret = 'dummy/"to\\ken"+0123456789';
  const secrets = [""];
  const mask = masker(secrets);
  expect(mask(secret)).toBe(secret);
  secrets.push(`${secret}\n`);
  expect(mask(`${secret} ${JSON.stringify(secret)} ?key=${encodeURIComponent(secret)}`)).toBe('*** "***" ?key=***');
  fc.assert(
    fc.property(fc.string({ maxLength: 20 }), fc.string({ maxLength: 5 }), (before, after) => {
      const encoded = btoa(before + secret + after);
      // At most two bytes at each end share their letters with what is around them.
      expect(encoded.length - mask(encoded).length + 3).toBeGreaterThanOrEqual(((secret.length - 4) * 4) / 3);
    }),
    { seed: 1 },
  );
});

test("a passed variable is a secret unless it is ordinary, or the trunk spells it out", async () => {
  const open = "postgres://shop:open-sesame@localhost/shop";
  const { main, repository } = checkout({ "ci.yml": `env:\n  OPEN: ${open}\n` });
  const passed = {
    OPEN: open,
    MODE: "development",
    PORT: "5432",
    DATA: "/opt/data/shop",
    API: "http://localhost:3000",
    DATABASE_URL: "postgres://shop:dummy-Pass-1@localhost/shop",
    PEM: "-----BEGIN KEY-----\r\nZHVtbXkgb25l\r\nZHVtbXkgdHdv\r\n-----END KEY-----\r\n",
  };
  expect(Object.fromEntries(await passedSecrets({ passed }, repository, main))).toEqual({
    DATABASE_URL: [passed.DATABASE_URL, "dummy-Pass-1"],
    PEM: ["ZHVtbXkgb25l", "ZHVtbXkgdHdv"],
  });
});

test("work that adds a secret is refused, in any commit, and work that removes one is not", async () => {
  const secret = "dummy-Secret-0123456789";
  const { commit, git, main, repository } = checkout({ a: "a\n" });
  const check = (head: string, known = main) =>
    refuseLeaks(repository, new Map([["TOKEN", [secret]]]), [head], [known]);
  for (const [files, message] of [
    [{ a: `\0${secret}` }, "Binary"],
    [{ a: btoa(secret) }, "Encoded"],
    [{ [secret]: "a" }, "Named"],
    [{ a: "b" }, `- ${secret}`],
  ] as const) {
    git("reset", "--hard", main);
    const leaking = commit(files, message);
    const mended = commit({ a: "c\n", [secret]: null });
    await expect(check(mended), message).rejects.toThrow("the value of TOKEN");
    if (message !== "Named") await expect(check(mended, leaking)).resolves.toBeUndefined();
  }
});

test("a report that is a link out of the tree, or lies behind one, is neither read nor written", async () => {
  const [tree, outside] = [scratchFolder(), scratchFolder()];
  writeFiles(outside, { "junit.xml": "dummy secret" });
  writeFiles(tree, { "own.xml": "report" });
  symlinkSync(`${outside}/junit.xml`, `${tree}/junit.xml`);
  symlinkSync(outside, `${tree}/reports`);
  for (const file of ["junit.xml", "reports/junit.xml"])
    expect([await readInside(tree, file), await overwriteInside(tree, file, "")]).toEqual([undefined, false]);
  expect([await readInside(tree, "own.xml"), readFileSync(`${outside}/junit.xml`, "utf8")]).toEqual([
    "report",
    "dummy secret",
  ]);
});
