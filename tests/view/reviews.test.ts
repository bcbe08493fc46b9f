import { expect, test } from "vitest";
import { resolvedFindings, reviews } from "../../src/view/reviews.ts";

const setting: any = { repositoryUrl: "https://example.test/shop" };

function reviewed(...places: [role: string, start: number, end: number, status?: string][]): any {
  const findings = places.map(([role, start, end, status = "open"], index) => ({
    id: `F${index + 1}`,
    review: "s1",
    commit: "c",
    severity: "blocking",
    title: "Wrong",
    why: `Reason ${index + 1}.`,
    quote: "code",
    file: "a.js",
    inDiff: true,
    role,
    start,
    end,
    status,
  }));
  const critiques = ["advocate", "skeptic"].map((role) => ({
    role,
    checked: "All.",
    findings: findings.filter((one) => one.role === role),
    stillOpen: [],
    drift: [],
    answers: [],
  }));
  const step = { subject: "final", ranges: [], recheck: [] };
  return { findings, steps: [{ id: "s1", step, outcome: { kind: "review", commit: "c", critiques } }] };
}

test("two critics' findings on the same code share a thread, and neither is lost if GitHub refuses it", () => {
  const [advocate, skeptic] = reviews(
    reviewed(["advocate", 2, 4], ["skeptic", 3, 3], ["skeptic", 3, 3], ["skeptic", 9, 9]),
    setting,
  );
  expect(advocate!.comments).toMatchObject([
    { key: "F1", body: expect.stringMatching(/Reason 1.*SKEPTIC.*Reason 2/s) },
  ]);
  expect(advocate!.plainBody).toMatch(/Reason 1.*Reason 2/s);
  expect(skeptic!.comments.map(({ key }) => key)).toEqual(["F3", "F4"]);
  expect(skeptic!.body).toMatch(/SKEPTIC: FAIL.*3 findings.*F2 .* is posted with F1/s);
});

test("a shared thread is resolved only when none of its findings stands", () => {
  expect(resolvedFindings(reviewed(["advocate", 2, 4, "dismissed"], ["skeptic", 3, 3]))).toEqual([]);
  expect(resolvedFindings(reviewed(["advocate", 2, 4, "dismissed"], ["skeptic", 3, 3, "fixed"]))).toEqual(["F1", "F2"]);
});
