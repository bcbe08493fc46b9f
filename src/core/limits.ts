const MIB = 1024 * 1024;

/** Every limit of size on what pdlc reads. Each is set above real use, and past it comes a refusal. */
export const LIMITS = {
  yamlBytes: MIB,
  specFileBytes: 4 * MIB,
  reportBytes: 256 * MIB,
  logBytes: 32 * MIB,
  gitOutputBytes: 256 * MIB,
  /** A command may print more; only its start and its end are kept. */
  commandOutputBytes: MIB,
} as const;
