const MIB = 1024 * 1024;

/** Every limit of size on what pdlc reads. Each is set above real use, and past it comes a refusal. */
export const LIMITS = {
  yamlBytes: MIB,
  specFileBytes: 4 * MIB,
  reportBytes: 256 * MIB,
  /** Lines that one Go profile may span: a few bytes can name millions. */
  coverageLines: 10_000_000,
  /** Elements inside one another in a report. */
  reportDepth: 200,
  logBytes: 32 * MIB,
  gitOutputBytes: 256 * MIB,
  /** A command may print more; only its start and its end are kept. */
  commandOutputBytes: MIB,
} as const;
