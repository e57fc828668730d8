/** The figures that each shader had when its file was saved, which follow the shader through edits. */
import type { CompileResult } from '../compile/result';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { groupBy } from '../base/grouping';
import type { ResultOf, SavedFigures } from '../ide/lenses';
import { shaderLabel } from '../ide/structure';

interface Baseline {
  readonly identity: string;
  /** The shader as it was saved. It is not kept alive for this. */
  readonly saved: WeakRef<ShaderSyntax>;
  /** Missing until the saved text has been compiled. */
  figures?: SavedFigures;
}

export class SavedShaders {
  readonly savedAt = Date.now();
  private readonly baselines = new WeakMap<ShaderSyntax, Baseline>();
  /** Of shaders that are gone, maybe only for the moment between a cut and a paste. */
  private orphans: Baseline[] = [];

  constructor(
    private shaders: readonly ShaderSyntax[],
    resultOf: ResultOf,
  ) {
    for (const syntax of shaders) {
      this.baselines.set(syntax, { identity: identityOf(syntax), saved: new WeakRef(syntax) });
      this.record(syntax, resultOf(syntax));
    }
  }

  figuresOf(syntax: ShaderSyntax): SavedFigures | undefined {
    return this.baselines.get(syntax)?.figures;
  }

  record(syntax: ShaderSyntax, result: CompileResult | undefined): void {
    const baseline = this.baselines.get(syntax);
    if (result?.stats && baseline?.saved.deref() === syntax) {
      baseline.figures = { target: result.target, stats: result.stats };
    }
  }

  /** Under other editor settings they would show changes that no edit made. */
  forgetFigures(): void {
    const all = [...this.shaders.map((syntax) => this.baselines.get(syntax)), ...this.orphans];
    for (const baseline of all) if (baseline) baseline.figures = undefined;
  }

  /** An edit gives a shader a new object. Where it is not clear which one that replaces, it has no past. */
  follow(shaders: readonly ShaderSyntax[]): void {
    const [before, now] = [new Set(this.shaders), new Set(shaders)];
    const gone = this.shaders.filter((syntax) => !now.has(syntax));
    const fresh = shaders.filter((syntax) => !before.has(syntax));
    this.shaders = shaders;
    const baselines = gone.map((syntax) => this.baselines.get(syntax));
    // In place, a shader stays itself while its name is being edited, but not once its source is another.
    const inPlace = (syntax: ShaderSyntax, at: number): boolean =>
      syntax.index === gone[at].index && syntax.sourceHash === gone[at].sourceHash;
    if (gone.length === fresh.length && fresh.every(inPlace)) {
      for (const [at, baseline] of baselines.entries()) {
        if (baseline) this.baselines.set(fresh[at], baseline);
      }
    } else {
      this.orphans = [...this.orphans, ...baselines.flatMap((baseline) => baseline ?? [])];
      this.adoptOrphans(fresh);
    }
  }

  /** A baseline goes to a new shader only when no other baseline or new shader has their identity. */
  private adoptOrphans(fresh: readonly ShaderSyntax[]): void {
    const candidates = groupBy(this.orphans, ({ identity }) => identity);
    const heirs = new Map(groupBy(fresh, identityOf).map((alike) => [identityOf(alike[0]), alike]));
    this.orphans = candidates.flatMap((alike) => {
      const claiming = heirs.get(alike[0].identity);
      if (alike.length > 1 || claiming?.length !== 1) return alike;
      this.baselines.set(claiming[0], alike[0]);
      return [];
    });
  }
}

function identityOf(syntax: ShaderSyntax): string {
  return `${shaderLabel(syntax)} ${syntax.sourceHash}`;
}
