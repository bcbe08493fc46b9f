import { describe } from "vitest";
import { toolsOf, tryChanges } from "./gate.ts";
import { editableInstall, pytest } from "./projects/python.ts";

const first = [toolsOf("python")];

describe("pytest", () => tryChanges(pytest, { first }));
describe("an editable install", () => tryChanges(editableInstall, { first }));
