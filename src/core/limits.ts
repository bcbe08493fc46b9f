const MIB = 1024 * 1024;

/** Every limit of size on what pdlc reads. Each is set above real use, and past it comes a refusal. */
export const LIMITS = {
  yamlBytes: MIB,
  specFileBytes: 4 * MIB,
  /** A request in a terminal, as long as the text of an issue may be. */
  requestCharacters: 65_536,
  specTasks: 10_000,
  /** One source file that is parsed. */
  sourceBytes: 4 * MIB,
  reportBytes: 256 * MIB,
  /** Lines that one Go profile may span: a few bytes can name millions. */
  coverageLines: 10_000_000,
  /** Elements inside one another in a report. */
  reportDepth: 200,
  logBytes: 32 * MIB,
  gitOutputBytes: 256 * MIB,
  /** A command may print more; only its start and its end are kept. */
  commandOutputBytes: MIB,
  /** A command that prints more than this is stopped. */
  commandFloodBytes: 1024 * MIB,
  commandProcesses: 2048,
  /** The part of the machine's memory that one sandboxed command may hold. */
  commandMemoryShare: 0.75,
  /** What a model is shown of one tool call. The middle of a longer result is left out. */
  toolResultCharacters: 40_000,
  editedFileBytes: 8 * MIB,
  /** GitHub sends no larger webhook. */
  deliveryBytes: 25 * MIB,
  jobRequestBytes: 16 * 1024,
} as const;
