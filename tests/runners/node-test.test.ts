import { tryChanges } from "./gate.ts";
import { nodeTest } from "./projects/javascript.ts";

tryChanges(nodeTest);
