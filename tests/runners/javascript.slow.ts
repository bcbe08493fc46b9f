import { describe } from "vitest";
import { tryChanges } from "./gate.ts";
import { jest, pnpmWorkspace, vitest } from "./projects/javascript.ts";

describe("vitest", () => tryChanges(vitest));
describe("jest", () => tryChanges(jest));
describe("a pnpm workspace", () => tryChanges(pnpmWorkspace));
