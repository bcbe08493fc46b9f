import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planMutants } from "../../src/evidence/mutants.ts";

const whole = (path: string, text: string) => ({ path, text, lines: new Set(text.split("\n").map((_, at) => at + 1)) });

const FRAMES = {
  js: (code) => `function f(a, b) {\n${code}\n}`,
  tsx: (code) => `function f(a: number, s: string): string {\n${code}\n}`,
  py: (code) => `def f(a, s: str):\n    ${code}\n`,
  go: (code) => `package p\nfunc f(a int, s, t string) (string, error) {\n${code}\n}`,
  java: (code) => `class A { List<String> f(int a, String s) {\n${code}\n} }`,
  rs: (code) => `fn f(a: u8) -> Option<u8> {\n${code}\n}`,
};

/** What the line `code` becomes in each mutant. */
async function mutated(extension: string, code: string) {
  const mutants = await planMutants([whole(`a.${extension}`, FRAMES[extension](code))], "seed");
  return mutants.map(({ text, line }) => text.split("\n")[line - 1].trim()).sort();
}

test.each([
  ["js", "c = a >= b;", ["c = a < b;", "c = a > b;"]],
  ["js", "c = a > b ? a : b;", ["c = a <= b ? a : b;"]],
  ["js", "c = a+-b;", ["c = a- -b;"]],
  ["js", 'c = ["😀", a && b];', ['c = ["😀", a || b];']],
  ["js", "if (a) c = true;", ["if (!(a)) c = true;", "if (a) c = false;"]],
  ["js", "c = Math.min(a, 255);", ["c = Math.max(a, 255);", "c = Math.min(a, 254);"]],
  ["js", "for (let i = 0; i < a; i++) c = i;", ["for (let i = 0; false && (i < a); i++) c = i;"]],
  ["js", "while (a > b) a -= b;", ["while (false && (a > b)) a -= b;"]],
  ["js", "await save(a);", ["false && await save(a);"]],
  ["js", "return`Pay ${a}`;", ['return"";']],
  ["js", "return[a];", ["return undefined;"]],
  ["js", "setTimeout(() => { c = !a; }, 50).unref();", ["setTimeout(() => { c = !!a; }, 50).unref();"]],
  ["tsx", "return render(<p>{s + s}</p>);", ['return "";']],
  ["py", "c = a not in b", ["c = a in b"]],
  ["py", "c = 1.5 if a else b", ["c = 1.5 if not (a) else b", "c = 2.5 if a else b"]],
  ["py", "b.append(a)", ["False and b.append(a)"]],
  ["go", "return s + t, nil", ["return (s + t)[:0], nil"]],
  ["go", "save(a)", ["if false { save(a) }"]],
  ["go", "for range s { a++ }", ["for range s { a-- }"]],
  ["java", "save(a);", ["{ if (false) save(a); }"]],
  ["java", "return load(s + a);", ["return java.util.List.of();"]],
  ["rs", "load(a)", ["None"]],
  ["rs", "let c = t.0 * 2_u8;", ["let c = t.0 * 3_u8;", "let c = t.0 / 2_u8;"]],
])("%s: %s", async (extension, code, expected) => {
  expect(await mutated(extension, code)).toEqual(expected.toSorted());
});

test.each([
  ["js", 'const label = "Pay " + a;'],
  ["js", "if (a > 1) this.logger.info(a + 1);"],
  ["js", 'throw new RangeError("over " + (a - 1));'],
  ["js", "const timeoutMs = 5 * 1000, c = open(a, { cache: true });"],
  ["js", "c = [1, 2, 3, 4, 5, 6, 7, 8, 9];"],
  ["js", "if (import.meta.vitest) check(1 + 2);"],
  ["tsx", "type T = 1 | true;"],
  ["py", 'c = "%d" % a'],
  ["py", "assert a > 1"],
  ["go", "c := make([]int, 0, a+1)"],
  ["go", 'return 0, fmt.Errorf("%d", a+1)'],
  ["go", 'panic("no")'],
  ["go", "switch a { case 1, 2: c = s }"],
  ["java", "@Size(max = 3) List<String> c = new ArrayList<>(16);"],
  ["java", "if (o instanceof A b && b.ok) c = b;"],
  ["rs", "if let Some(b) = c { d = b; }"],
  ["rs", "#[test] fn t() { check(1 + 2); }"],
])("leaves alone in %s: %s", async (extension, code) => {
  expect(await mutated(extension, code)).toEqual([]);
});

const FEE = `function fee(cents, member) {
  if (member && cents >= 1000) return 0;
  const share = Math.floor(cents / 20);
  return Math.max(share, 30);
}`;

test("every fault in a small function changes an answer, and none crashes", async () => {
  const examples = { "fee(1000, true)": 0, "fee(2010, false)": 100, "fee(100, true)": 30 };
  const mutants = await planMutants([whole("fee.js", FEE)], "seed");
  const answers = mutants.map(({ text }) => Object.keys(examples).map((call) => runInNewContext(`${text};${call}`)));
  expect(mutants.length).toBeGreaterThan(8);
  expect(answers.filter((given) => given.join() === Object.values(examples).join())).toEqual([]);
});

test("a seed fixes the order, which takes in every file and line before any twice", async () => {
  const files = [whole("a.js", FEE), whole("b.js", FEE), whole("c.rb", "1 + 2")];
  const names = (mutants) => mutants.map(({ file, line, description }) => `${file}:${line} ${description}`);
  const reference = names(await planMutants(files, ""));
  const orders = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.string(), async (seed) => {
      const mutants = await planMutants(files, seed);
      expect(names(await planMutants(files.toReversed(), seed))).toEqual(names(mutants));
      expect(names(mutants).sort()).toEqual(reference.toSorted());
      expect(new Set(mutants.slice(0, 6).map(({ file, line }) => `${file}:${line}`)).size).toBe(6);
      orders.add(names(mutants).join());
    }),
    { seed: 6, numRuns: 20 },
  );
  expect(orders.size).toBeGreaterThan(10);
});

test("changes only the given lines, and keeps a byte order mark and CRLF", async () => {
  const text = `\uFEFF${FEE.replaceAll("\n", "\r\n")}`;
  const mutants = await planMutants([{ path: "a.js", text, lines: new Set([3]) }], "seed");
  expect(mutants.map(({ line }) => line)).toEqual([3, 3, 3]);
  for (const mutant of mutants)
    expect(mutant.text.split("\r\n").toSpliced(2, 1)).toEqual(text.split("\r\n").toSpliced(2, 1));
});

test("turns type checks off where a fault may break narrowing", async () => {
  const mutants = await planMutants([whole("a.ts", "#!/usr/bin/env tsx\nif (a !== null) b = a.c;")], "seed");
  expect(mutants.map(({ text }) => text)).toEqual(["#!/usr/bin/env tsx\n// @ts-nocheck\nif (a === null) b = a.c;"]);
});
