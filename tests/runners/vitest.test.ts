import { tryChanges } from "./gate.ts";
import { vitest } from "./projects/javascript.ts";

tryChanges(vitest, { only: /honest feature passes|bent/ });
