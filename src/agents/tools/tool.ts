import { z } from "zod";

export interface ToolContext {
  signal: AbortSignal;
  /** The loop masks every result. A tool that cuts text masks it first, or half of a secret could stay. */
  mask: (text: string) => string;
}

export interface ToolResult {
  text: string;
  isError?: boolean;
  /** The file that was changed, from the root of the tree. */
  edited?: string;
}

export interface Tool {
  name: string;
  description: string;
  input: z.ZodType;
  /** Rejects only when the signal aborts or the sandbox is broken. */
  run(input: unknown, context: ToolContext): Promise<ToolResult>;
}

/** A call that cannot be carried out. The model is told why. */
export class ToolError extends Error {}

const LONGEST_ARGUMENT_BYTES = 100_000;

/** Text that the system accepts as a program's argument. */
export const argument = z
  .string()
  .refine((text) => !text.includes("\0"), "Must not hold a NUL character")
  .refine((text) => Buffer.byteLength(text) <= LONGEST_ARGUMENT_BYTES, `Must be under ${LONGEST_ARGUMENT_BYTES} bytes`);

export function failure(text: string): ToolResult {
  return { text, isError: true };
}

export function defineTool<Input>(
  name: string,
  description: string,
  input: z.ZodType<Input>,
  run: (input: Input, context: ToolContext) => Promise<ToolResult>,
): Tool {
  return {
    name,
    description,
    input,
    async run(given, context) {
      const parsed = input.safeParse(given);
      if (!parsed.success) return failure(z.prettifyError(parsed.error));
      try {
        return await run(parsed.data, context);
      } catch (error) {
        if (error instanceof ToolError) return failure(error.message);
        throw error;
      }
    },
  };
}
