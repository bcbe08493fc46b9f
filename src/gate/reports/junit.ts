import { clip } from "../../core/text.ts";
import { badReport, reportBody } from "./input.ts";
import { type Attributes, walkXml } from "./xml.ts";

export interface TestCase {
  name: string;
  classname: string;
  /** The enclosing suites' names, outermost first. */
  suites: string[];
  file?: string;
  /** A test that is expected to fail, marked todo or not run is skipped. */
  status: "passed" | "failed" | "skipped";
  /** Why it failed or was skipped, cut short. */
  message?: string;
}

interface Suite {
  names: string[];
  file: string | undefined;
}

const MESSAGE_LENGTH = 1000;
const FAILED = /^(fail|failed|failure|error|errored|broken|timedout|timeout)$/i;
const SKIPPED = /^(skip|skipped|not_?run|disabled|suppressed|ignored|pending|todo|xfail|untested)$/i;

/** Every test case, as written. The totals in headers are often wrong, so they are never read. */
export function readJunit(file: string, text: string): TestCase[] {
  const cases: TestCase[] = [];
  const suites: Suite[] = [];
  const running: TestCase[] = [];
  const excused = new Set<TestCase>();
  let explained: TestCase | undefined;

  function add(attributes: Attributes): TestCase {
    const test = testCase(attributes, suites.at(-1));
    cases.push(test);
    return test;
  }

  function mark(test: TestCase, status: TestCase["status"], message: string | undefined): void {
    if (excused.has(test) || (test.status === "failed" && test.message !== undefined)) return;
    if (test.status === "failed" && status === "skipped") return;
    test.status = status;
    delete test.message;
    addMessage(test, message ?? "");
    explained = test;
  }

  function excuse(test: TestCase): void {
    test.status = "skipped";
    excused.add(test);
  }

  walkXml(file, reportBody(file, text), {
    open(name, attributes, parent) {
      if (parent === undefined && name !== "testsuites" && name !== "testsuite") {
        const fix = "Point reports.junit at the file that the runner's JUnit reporter writes.";
        throw badReport(file, `is not JUnit XML: its root is <${clip(name, 40)}>`, fix);
      }
      const test = running.at(-1);
      const failure = name === "failure" || name === "error";
      if (name === "testsuite") suites.push(nestedSuite(attributes, suites.at(-1)));
      else if (name === "testcase") running.push(add(attributes));
      else if (failure && (parent === "testsuite" || parent === "testsuites")) {
        // A suite that broke outside its tests must not look green.
        mark(add({ name: suites.at(-1)?.names.at(-1) ?? file }), "failed", attributes.message);
      } else if (test && failure) mark(test, "failed", attributes.message);
      else if (test && name === "skipped") {
        mark(test, "skipped", attributes.message);
        if (attributes.type === "todo") excuse(test);
      } else if (test && name === "property" && attributes.name === "fail") {
        // Playwright's test.fail(), which it reports as a pass.
        mark(test, "skipped", "expected to fail");
      }
    },
    text(text) {
      if (explained) addMessage(explained, text);
    },
    close(name) {
      explained = undefined;
      if (name === "testsuite") suites.pop();
      if (name === "testcase") running.pop();
    },
  });
  return cases;
}

export function countTests(cases: readonly TestCase[]): { passed: number; failed: number; skipped: number } {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of cases) counts[status] += 1;
  return counts;
}

function nestedSuite(attributes: Attributes, outer: Suite | undefined): Suite {
  const names = outer?.names ?? [];
  return {
    names: attributes.name ? [...names, attributes.name] : names,
    file: attributes.file || attributes.filepath || outer?.file,
  };
}

function testCase(attributes: Attributes, suite: Suite | undefined): TestCase {
  const { name = "", classname = "" } = attributes;
  const file = attributes.file || suite?.file;
  const suites = suite?.names ?? [];
  // node:test, whose class is always "test", escapes quotes twice.
  const unquote = (text: string): string => text.replaceAll("&quot;", '"');
  return {
    name: classname === "test" ? unquote(name) : name,
    classname,
    suites: classname === "test" ? suites.map(unquote) : suites,
    ...(file ? { file } : {}),
    status: declaredStatus(attributes),
  };
}

function declaredStatus({ status = "", result = "" }: Attributes): TestCase["status"] {
  const says = (words: RegExp): boolean => words.test(status.trim()) || words.test(result.trim());
  if (says(FAILED)) return "failed";
  return says(SKIPPED) ? "skipped" : "passed";
}

/** Some runners explain in an attribute, some in the body, and most repeat the one in the other. */
function addMessage(test: TestCase, text: string): void {
  const more = clip(text.trim(), MESSAGE_LENGTH);
  const known = test.message ?? "";
  if (more !== "") test.message = clip(more.includes(known) ? more : `${known}\n${more}`, MESSAGE_LENGTH);
}
