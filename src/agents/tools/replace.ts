import { ToolError } from "./tool.ts";

/** `text` with the line ends that `sample` starts with. */
export function withLineEndsOf(sample: string, text: string): string {
  return sample[sample.indexOf("\n") - 1] === "\r" ? text.replace(/\r?\n/g, "\r\n") : text;
}

/** Replaces the one place that matches, whatever its line ends. Every other byte stays, valid UTF-8 or not. */
export function replaceOnce(content: Buffer, old: string, replacement: string): Buffer {
  const bytes = content.toString("latin1");
  const plain = bytes.replaceAll("\r\n", "\n");
  const wanted = Buffer.from(old.replaceAll("\r\n", "\n")).toString("latin1");
  const found = plain.indexOf(wanted);
  if (found < 0) throw new ToolError("`old` is not in the file. Read it again, and copy the text with its spacing.");
  const again = plain.indexOf(wanted, found + 1);
  if (again >= 0) {
    const [one, other] = [found, again].map((offset) => plain.slice(0, offset).split("\n").length);
    throw new ToolError(
      `\`old\` matches more than once, first at lines ${one} and ${other}. Give more of its context.`,
    );
  }
  const start = advance(bytes, 0, found);
  const end = advance(bytes, start, wanted.length);
  const sample = bytes.includes("\n", start) ? bytes.slice(start) : bytes;
  const middle = Buffer.from(withLineEndsOf(sample, replacement));
  return Buffer.concat([content.subarray(0, start), middle, content.subarray(end)]);
}

/** The offset `steps` characters on, where CRLF counts as one. */
function advance(bytes: string, from: number, steps: number): number {
  let offset = from;
  for (let step = 0; step < steps; step += 1) offset += bytes.startsWith("\r\n", offset) ? 2 : 1;
  return offset;
}
