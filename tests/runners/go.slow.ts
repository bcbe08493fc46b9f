import { tryChanges } from "./gate.ts";
import { go } from "./projects/go.ts";

tryChanges(go);
