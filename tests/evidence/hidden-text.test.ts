import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout } from "../support/repository.ts";
import { judgeCommits, library } from "./library.ts";

const key = (end) => `AKIA${"Q7RT2MZ9LP4WB6N"}${end}`;

test("a secret is found in text that git takes for binary, unless it was there before", async () => {
  const repo = checkout({ ...library, ".gitattributes": "*.env binary\n", "old.txt": `\0${key("A")}\n` });
  writeFileSync(join(repo.dir, "wide.txt"), `\ufeffid = ${key("B")}\r\n`, "utf16le");
  const head = repo.commit({
    "marked.env": `ID=${key("C")}\n`,
    "nul.txt": `first\nid\0${key("D")}\n`,
    "old.txt": `\0${key("A")} is old\n`,
  });
  const { checks } = await judgeCommits(repo, repo.main, head);
  const { status, problems } = checks.find(({ id }) => id === "integrity");
  const places = problems.filter(({ text }) => text.includes("AWS")).map(({ file, line }) => `${file}:${line}`);
  expect([status, places.sort()]).toEqual(["fail", ["marked.env:1", "nul.txt:2", "wide.txt:1"]]);
});
