import { toolsOf, tryChanges } from "./gate.ts";
import { pytest } from "./projects/python.ts";

tryChanges(pytest, { only: /honest feature passes|weak|without the change/, first: [toolsOf("python")] });
