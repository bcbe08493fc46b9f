/** One small fault, planted in one file. */
export interface Mutant {
  file: string;
  line: number;
  description: string;
  /** The whole file with the fault in it. */
  text: string;
}
