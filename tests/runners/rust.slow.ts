import { describe } from "vitest";
import { toolsOf, tryChanges } from "./gate.ts";
import { testsApart, testsInline } from "./projects/rust.ts";

// The LLVM tools there match the compiler, and the system's may not.
const first = [toolsOf("runners")];

describe("tests in tests/", () => tryChanges(testsApart, { first }));
describe("tests in the source file", () => tryChanges(testsInline, { first }));
