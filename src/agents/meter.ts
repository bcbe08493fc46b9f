/** The money that agents may spend. Several may share one meter. */
export interface Meter {
  /** Sets aside the most that a request can cost. False if that much is not there. */
  reserve(worstCaseUsd: number): Promise<boolean>;
  /** Called once for each granted reservation, however its request ended. */
  settle(worstCaseUsd: number, actualUsd: number): void;
}
