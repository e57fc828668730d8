/** What any compiler to SPIR-V gives. */

export const glslStages = ['vertex', 'fragment', 'compute'] as const;

export type GlslStage = (typeof glslStages)[number];

export interface Translation {
  /** Null when it failed. */
  readonly module: Uint8Array | null;
  /** All that it printed. */
  readonly output: string;
  /** Why it failed, if that was not for an error in the shader. */
  readonly breakdown?: string;
}

/** Real shaders take under a second. */
export const mostSeconds = 20;
