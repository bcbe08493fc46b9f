import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseCriteria } from "../../src/spec/criteria.ts";

const read = (text) => parseCriteria("requirements.md", text);
const ids = (text) => read(text).map(({ id }) => id);
const requirement = (number, list) => `### Requirement ${number}: Title\n\n#### Acceptance Criteria\n\n${list}\n\n`;

describe("Kiro and cc-sdd criteria", () => {
  it.each([
    ["Requirement", "Acceptance Criteria"],
    ["要件", "受け入れ基準"],
    ["Требование", "Критерии приёмки"],
    ["Vaatimus", "Hyväksymiskriteerit"],
    ["المتطلب", "معايير القبول"],
    ["आवश्यकता", "स्वीकृति मानदंड"],
    ["Yêu cầu", "Tiêu chí chấp nhận"],
  ])("reads %s / %s, and no list of the introduction", (word, label) => {
    const text = `# Spec 12\n\n## 1. Intro\n\n1. Aim\n2. Aim\n\n### Goals\n\n1. Goal\n\n## All\n\n### ${word} 1\n\n#### ${label}\n\n1. a\n2. b\n\n### ${word} 2: x\n\n#### ${label}\n\n1. c\n\n## End\n\n1. Later\n`;
    expect(read(text)).toEqual([
      { id: "1.1", text: "a" },
      { id: "1.2", text: "b" },
      { id: "2.1", text: "c" },
    ]);
  });

  it.each([
    ["a bold label", "## Requirement 3\n**Acceptance Criteria:**\n1. a\n2. b\n\n**Notes:**\n1. n"],
    ["bold headings", "**Requirement 3: x**\n\n**Acceptance Criteria**\n\n1. a\n2. b"],
    ["no label", "## Intro\n### Aims\n1. n\n### Requirement 3\n1. a\n2. b"],
    ["one level for both headings", "#### Requirement 3\nA story\n#### Acceptance Criteria\n1. a\n2. b"],
    ["full-width digits", "### 要件３：名前\n#### 受入基準\n1. a\n2. b"],
    ["whole ids", requirement(3, "- 3.1 a\n- **3.2** b")],
    ["AC ids", requirement(3, "- AC-3.1: a\n- AC-3.2: b")],
    ["bullets", requirement(3, "- a\n- [ ] b")],
    ["a list numbered all 1", requirement(3, "1. a\n1. b")],
    ["groups", requirement(3, "**Usual**\n1) a\n\n**Errors**\n2) b")],
    ["a plain number", "## 2. Needs\n### 3. Accept payments\n#### Acceptance Criteria\n1. a\n2. b"],
    ["a padded code", "### REQ-003: x\n#### Acceptance Criteria\n1. a\n2. b"],
    ["code and comments", requirement(3, "1. a\n\n```\n9. n\n```\n<!--\n8. n\n-->\n2. b")],
    ["a closing summary", `${requirement(3, "1. a\n2. b")}## Acceptance Criteria\n1. n`],
    ["no-break spaces", requirement(3, "\u200B1.\u00A0a\n2. b")],
    ["a fence around it all", `\`\`\`markdown\n${requirement(3, "1. a\n2. b")}\`\`\`\n`],
    ["a BOM and CRLF", `\uFEFF${requirement(3, "1. a\n2. b").replaceAll("\n", "\r\n")}`],
  ])("reads a requirement with %s", (_, text) => {
    expect(read(text)).toEqual([
      { id: "3.1", text: "a" },
      { id: "3.2", text: "b" },
    ]);
  });

  it("keeps the gaps that a revision leaves", () => {
    expect(ids(requirement(1, "1. a\n2. b\n4. c") + requirement(3, "2. d"))).toEqual(["1.1", "1.2", "1.4", "3.2"]);
  });

  it("keeps wrapped and nested lines in the text", () => {
    expect(read(requirement(1, "1. a\nb\n   1. c\n2. d"))[0].text).toBe("a b 1. c");
  });

  it("drops no requirement of another kind", () => {
    const others = "### NFR 1\n#### Acceptance Criteria\n1. c\n### Speed\n#### Acceptance Criteria\n1. d";
    expect(ids(requirement(1, "1. a") + requirement(2, "1. b") + others)).toEqual(["1.1", "2.1", "NFR-1.1", "speed.1"]);
  });

  it("numbers requirements by position when none has a number", () => {
    expect(ids("## 2. Needs\n### In\n#### Acceptance Criteria\n1. a\n### Out\n#### Acceptance Criteria\n1. b")).toEqual(
      ["1.1", "2.1"],
    );
    expect(ids("# Fix\n## Requirements\n1. a\n2. b")).toEqual(["1.1", "1.2"]);
  });

  it("tells a closing summary from the only list of criteria", () => {
    const summary = "## Acceptance criteria\n1. a\n2. b\n3. c";
    expect(ids(`### Vaatimus 1\n#### Ehdot\n1. a\n### Vaatimus 2\n#### Ehdot\n1. b\n${summary}`)).toEqual([
      "1.1",
      "2.1",
    ]);
    expect(ids(`### Phase 4\n1. A step\n${summary}`)).toEqual(["1.1", "1.2", "1.3"]);
  });

  it("finds none in prose", () => {
    expect(ids("# Phase 2\n\n## 1. Introduction\n\n1. Make it work.\n")).toEqual([]);
  });

  it.each([
    [requirement(1, "1. a\n2. b\n2. c"), /requirements.md:7 repeats criterion 1.2 of line 6/],
    [requirement(1, "1. a") + requirement(1, "2. b"), /repeats requirement 1/],
    [requirement(1, "1. a\n2."), /criterion 1.2 with no text/],
    [requirement(1, "1. a") + requirement(2, ""), /no criteria after it/],
    [requirement(1, "1. a\n```\n2. b"), /code block that never closes/],
    [requirement(1, "1. a\n<!-- x\n2. b"), /comment that never closes/],
    [requirement(1, "<<<<<<< HEAD\n1. a"), /merge conflict/],
    ["#\0 \0", /not UTF-8/],
    [requirement(1, "1. a\n\u001b[32m2. b"), /colour code/],
  ])("refuses %j", (text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });

  it("reads any language and any rising numbers", () => {
    const word = fc.stringMatching(/^[a-zа-яα-ωぁ-ん]{4,12}$/);
    const rising = fc
      .uniqueArray(fc.integer({ min: 1, max: 99 }), { minLength: 1, maxLength: 5 })
      .map((list) => list.sort((a, b) => a - b));
    fc.assert(
      fc.property(
        word,
        word,
        rising,
        rising,
        fc.constantFrom("\n", "\r\n", " \n\n"),
        (name, label, outer, inner, end) => {
          const lines = outer.flatMap((n) => [`### ${name} ${n}`, `#### ${label}`, ...inner.map((m) => `${m}. text`)]);
          expect(ids(["## Intro", "1. aim", ...lines].join(end))).toEqual(
            outer.flatMap((n) => inner.map((m) => `${n}.${m}`)),
          );
        },
      ),
      { seed: 1 },
    );
  });
});

describe("spec-kit criteria", () => {
  it("reads the FR items, and neither scenarios nor later mentions", () => {
    const text = [
      "### User Story 1\n**Acceptance Scenarios**:\n1. Given x",
      "## Requirements\n- **FR-001**: The shop MUST add\n  up items\n- **FR-001a:** `sum` MUST round\n- **SC-001**: Fast",
      "## Coverage\n- FR-001: story 1\n- FR-001, FR-001a are tested",
    ].join("\n\n");
    expect(parseCriteria("specs/1/Spec.md", text)).toEqual([
      { id: "FR-001", text: "The shop MUST add up items" },
      { id: "FR-001a", text: "`sum` MUST round" },
    ]);
  });

  it("refuses an id that is defined twice", () => {
    expect(() => parseCriteria("spec.md", "- **FR-001**: a\n- **FR-001**: b")).toThrow(
      /spec.md:2 repeats criterion FR-001/,
    );
  });
});
