export type Tone = "step" | "good" | "warn" | "note";

/** How init speaks with the person who runs it. */
export interface Talk {
  /** `detail` is a command's output, or a file. */
  say(tone: Tone, text: string, detail?: string): void;
  confirm(question: string): Promise<boolean>;
  /** Asks for something that must not be shown. Empty where nobody can be asked, or they skip it. */
  secret(question: string): Promise<string>;
}

/** The last lines of a command's output, where tools say what went wrong. */
export function endOf(output: string): string {
  return output
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-8)
    .map((line) => line.slice(0, 200))
    .join("\n");
}
