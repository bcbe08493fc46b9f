import { groupBy, unique } from "../../core/lists.ts";

export interface FileCoverage {
  /** As reported: see `pathResolver`. */
  path: string;
  /** What the report says about where `path` starts: Cobertura's sources, JaCoCo's group, a Go profile's packages. */
  roots?: string[];
  /** Whether each measured line ran. */
  lines: Map<number, boolean>;
  /** Lines, or statements for Go. */
  total: number;
  covered: number;
  /** Go's blocks by position, kept so that merging counts none twice. */
  blocks?: Map<string, Block>;
}

export interface Block {
  statements: number;
  ran: boolean;
}

export function markLine(lines: Map<number, boolean>, line: number, ran: boolean): void {
  // Source maps put generated helpers on line 0.
  if (line > 0 && (ran || !lines.has(line))) lines.set(line, ran);
}

export function markBlock(blocks: Map<string, Block>, position: string, block: Block): void {
  if (block.ran || !blocks.has(position)) blocks.set(position, block);
}

export function withTotals(file: Omit<FileCoverage, "total" | "covered">): FileCoverage {
  let total = 0;
  let covered = 0;
  const count = (amount: number, ran: boolean): void => {
    total += amount;
    if (ran) covered += amount;
  };
  if (file.blocks) for (const { statements, ran } of file.blocks.values()) count(statements, ran);
  else for (const ran of file.lines.values()) count(1, ran);
  return { ...file, total, covered };
}

/**
 * One entry for each path: what ran in any is covered.
 * Resolve paths before merging several reports, since two packages may both report "src/index.ts".
 */
export function mergeCoverage(files: readonly FileCoverage[]): FileCoverage[] {
  return [...groupBy(files, (file) => file.path)].map(([path, same]) => {
    if (same.length === 1 && same[0]) return same[0];
    const lines = new Map<number, boolean>();
    const blocks = new Map<string, Block>();
    for (const file of same) {
      for (const [line, ran] of file.lines) markLine(lines, line, ran);
      for (const [position, block] of file.blocks ?? []) markBlock(blocks, position, block);
    }
    const rootLists = unique(same.map((file) => file.roots ?? []));
    const roots = rootLists.length === 1 ? (rootLists[0] ?? []) : unique(rootLists.flat());
    return withTotals({
      path,
      lines,
      ...(roots.length > 0 ? { roots } : {}),
      ...(same.every((file) => file.blocks) ? { blocks } : {}),
    });
  });
}
