import { describe, expect, it } from "vitest";
import { findSpecFolders, readSpec, specFilesOf } from "../../src/spec/spec.ts";

describe("spec folders", () => {
  const paths = [
    ".pdlc/specs/7-a/tasks.md",
    ".kiro/specs/done/b/Requirements.MD",
    "app/.claude/specs/c/design.md",
    "specs/001-d/spec.md",
    "specs/001-d/checklists/requirements.md",
    "docs/rfc/e/tasks.md",
    ".kiro/settings/templates/specs/tasks.md",
    "tasks.md",
  ];

  it("are found where the tools keep them", () => {
    expect(findSpecFolders(paths, [])).toEqual([
      ".kiro/specs/done/b",
      ".pdlc/specs/7-a",
      "app/.claude/specs/c",
      "specs/001-d",
    ]);
  });

  it.each(["docs/rfc", "./docs/rfc/", "docs/rfc/*", "docs/**", "docs/**/*.md"])("are found by the glob %s", (glob) => {
    expect(findSpecFolders(paths, [glob])).toContain("docs/rfc/e");
  });

  it("hold only their own files", () => {
    expect(specFilesOf("specs/001-d/", paths)).toEqual(["specs/001-d/spec.md"]);
  });
});

describe("a spec", () => {
  const read = (files) => readSpec("s/a", new Map(Object.entries(files)));

  it("may lack files", () => {
    expect(read({ "s/b/tasks.md": "- [ ] 1. x" })).toEqual({ name: "a", folder: "s/a", criteria: [], tasks: [] });
  });

  it("gives a task that cites a requirement all its criteria", () => {
    const spec = read({
      "s/a/REQUIREMENTS.md": "### Requirement 1\n1. a\n3. b",
      "s/a/tasks.md": "- [ ] 1. x\n  - _Requirements: 1_",
    });
    expect(spec.tasks[0].criteria).toEqual(["1.1", "1.3"]);
  });

  it("takes spec-kit's criteria from spec.md and its files from plan.md", () => {
    const spec = read({
      "s/a/spec.md": "- **FR-001**: a",
      "s/a/plan.md": "src/a.py",
      "s/a/tasks.md": "- [ ] T001 Edit a.py (FR-001)",
    });
    expect(spec.criteria).toEqual([{ id: "FR-001", text: "a" }]);
    expect(spec.tasks).toMatchObject([{ criteria: ["FR-001"], files: ["src/a.py"] }]);
  });

  it("refuses two files of one name", () => {
    expect(() => read({ "s/a/tasks.md": "", "s/a/Tasks.md": "" })).toThrow(/differ only in letter case/);
  });
});
