const MIB = 1024 * 1024;

/** Every limit of size and nesting on what pdlc reads, each set above real use. docs/limits.md says what happens past it. */
export const LIMITS = {
  yamlBytes: MIB,
  yamlDepth: 50,
  specFileBytes: 4 * MIB,
  /** A request in a terminal, as long as the text of an issue may be. */
  requestCharacters: 65_536,
  /** A command's text, a review that asks for changes, or a failed CI job's log. */
  feedbackCharacters: 20_000,
  /** GitHub takes 65,536, and the marker needs some. */
  commentCharacters: 65_000,
  /** Quotes and lists inside one another in other people's Markdown. */
  proseDepth: 24,
  /** Emphasis marks, brackets and lines in one block of it. */
  proseMarks: 2000,
  screenshots: 8,
  /** In base64, this much is the 5 MB that a model takes. */
  imageBytes: 3_750_000,
  /** All of them together. In base64 this is 24 MB, and a request to the model may hold 32. */
  allImagesBytes: 18_000_000,
  /** One file in an agent's opening context. */
  shownFileCharacters: 40_000,
  specTasks: 10_000,
  specDepth: 50,
  /** One source file that is parsed. */
  sourceBytes: 4 * MIB,
  reportBytes: 256 * MIB,
  /** Lines that one Go profile may span: a few bytes can name millions. */
  coverageLines: 10_000_000,
  /** Elements inside one another in a report. */
  reportDepth: 200,
  logBytes: 32 * MIB,
  /** Of one file that git takes for binary. A larger one is not searched for secrets. */
  scannedBinaryBytes: 16 * 1024 * 1024,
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
  /** What one critic reads of a diff at once, about 75,000 tokens. A longer diff is read in parts. */
  reviewPartCharacters: 300_000,
  /** The code that critics are shown beside a diff or a spec. They read the rest with their tools. */
  reviewCodeCharacters: 40_000,
  editedFileBytes: 8 * MIB,
  /** GitHub sends no larger webhook. */
  deliveryBytes: 25 * MIB,
  jobRequestBytes: 16 * 1024,
} as const;
