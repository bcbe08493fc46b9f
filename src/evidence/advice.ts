import type { Config } from "../config/schema.ts";
import type { View } from "./views.ts";

/** The exact line to add, so that the project's runner writes a report. */
export async function adviceFor(view: View, config: Config, missing: "junit" | "coverage"): Promise<string> {
  const { ADVICE_FILES, reporterAdvice } = await import("../gate/reports/advice.ts");
  return reporterAdvice(config.commands.test ?? "", await view.read(ADVICE_FILES), missing);
}
