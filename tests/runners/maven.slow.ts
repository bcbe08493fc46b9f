import { describe } from "vitest";
import { tryChanges } from "./gate.ts";
import { compilingSetup, maven } from "./projects/maven.ts";

describe("plugins that download late", () => tryChanges(maven));
describe("a setup that compiles", () => tryChanges(compilingSetup, { only: /honest feature passes/ }));
