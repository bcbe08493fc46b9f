import { z } from "zod";

// A job checks too few values for a compiled schema to repay its compiling. This holds for schemas that are made later.
z.config({ jitless: true });
