/** Past any of these, the text gets a `too-large` error. */
export const limits = {
  fileBytes: 128 * 2 ** 20,
  /** A real dump reaches `fileBytes` long before this. It bounds a file of line endings. */
  fileLines: 8_000_000,
  lineLength: 2 ** 20,
  instructions: 250_000,
  /** Blocks, declarations and the like, so that they too take bounded memory. */
  otherStatements: 750_000,
  nesting: 1000,
  spirvInstructions: 2_000_000,
  /** Of NIR that is made by inlining calls or unrolling loops. */
  expandedInstructions: 1_000_000,
} as const;
