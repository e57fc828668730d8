/** Makes passes of ours out of those that a plug-in gives, so that whatever goes wrong in one is credited to it. */
import { NO_ORIGIN } from '../base/locations';
import type { Fault } from '../machine/target';
import { type Outcome, rewriteInstructions } from '../nir/edit/rewrite';
import { constantBits, countUses } from '../nir/queries';
import type { Shader, Source } from '../nir/shader';
import { validateShader } from '../nir/validate/validate';
import { bitsToFloat } from '../ops/bits';
import { applyRules, ruleTable } from '../passes/optimize/algebra/apply';
import { type AlgebraRule, exact, inexact } from '../passes/optimize/algebra/rule';
import type { Pass } from '../passes/pass';
import { checkSelectorForm } from '../passes/selector-form';
import { usePluginPasses } from './catalogue';
import type * as Public from '../library/nirls';

/** All that the threads which do not run a pass need to know of it. */
export interface PassDescription extends Required<Omit<Public.Pass, 'run'>> {
  /** The plug-in's file name. */
  readonly plugin: string;
}

export class PluginFault extends Error {
  constructor(
    { name, plugin }: PassDescription,
    cause: string,
    readonly origin = NO_ORIGIN,
  ) {
    super(
      `A fault in the pass ${name} of the plug-in ${plugin}, not in nirls or the shader: ${cause}`,
    );
  }
}

/** A plug-in sees our own objects, through types that show only what we promise to keep. */
export const toolkit: Public.Toolkit = {
  rewrite: (shader, visit) =>
    rewriteInstructions(
      shader as Shader,
      (instruction, builder) => (visit(instruction, builder) ?? undefined) as Outcome,
    ),
  countUses: (shader) => countUses(shader as Shader),
  constantBits: (source) => constantBits(source as Source),
  constantFloat(source) {
    const [bits, { bitSize }] = [constantBits(source as Source), source.value];
    return bits === undefined || bitSize < 16 ? undefined : bitsToFloat(bits, bitSize);
  },
  exact,
  inexact,
  applyRules: (shader, rules) => applyRules(shader as Shader, ruleTable(rules as AlgebraRule[])),
};

export interface PluginPass extends PassDescription {
  /** Missing on a thread that compiles nothing. */
  readonly run?: Public.Pass['run'];
}

/** From now on, this thread's compiles have these passes and no other plug-in's. */
export function installPasses(passes: readonly PluginPass[]): void {
  const at = (when: PassDescription['when']): Pass[] =>
    passes.filter((pass) => pass.when === when).map(guarded);
  usePluginPasses(at('early'), at('late'));
}

/** What it leaves is always validated, since a later pass would otherwise get the blame. */
function guarded(pass: PluginPass): Pass {
  const { name, help, onByDefault, when } = pass;
  return {
    name,
    switch: { name, help, onByDefault },
    run(shader, { capabilities }) {
      let problems: readonly Fault[];
      try {
        pass.run!(shader);
        problems = [
          ...validateShader(shader),
          ...(when === 'late' ? checkSelectorForm(shader, capabilities) : []),
        ];
      } catch (error) {
        throw new PluginFault(pass, error instanceof Error ? error.message : String(error));
      }
      if (problems.length > 0) {
        throw new PluginFault(
          pass,
          `it left NIR that is not valid: ${problems[0].message}`,
          problems[0].origin,
        );
      }
      // One that wrongly says that it changed nothing would make later passes skip their work.
      return true;
    },
  };
}
