/** What a variable of GLSL costs, for its inlay, its hover and the command line. */

import { counted } from '../../../base/wording';
import type { CompileResult } from '../../../compile/result';
import type { VariableReport, ArrayReport } from '../../../compile/source-result';
import { MAIN_FILE } from '../../../machine/program';
import { distinctBy } from '../../../base/grouping';
import type { Phrase } from '../prose';
import { phrase, lineLink, code, series } from '../prose';
import { describeDivergence } from './divergence';

export function registersHeldBy({ files }: CompileResult, { units }: VariableReport): number {
  return Math.ceil(units[MAIN_FILE] / files[MAIN_FILE].unitsPerRegister);
}

/** Such as "2 SGPRs". */
function otherRegistersOf({ files }: CompileResult, { units }: VariableReport): string[] {
  return files.flatMap(({ name }, file) =>
    file !== MAIN_FILE && units[file] > 0 ? counted(units[file], name.replace(/s$/, '')) : [],
  );
}

export const foldedAway = 'folded away';

/** Such as "4 registers", "uniform (2 SGPRs)" or "folded away". */
export function variableLabel(result: CompileResult, variable: VariableReport): string {
  const { uniformity, spilled, arrays } = variable;
  const [registers, others] = [
    registersHeldBy(result, variable),
    otherRegistersOf(result, variable).join(', '),
  ];
  const scratchBytes = arrays.reduce(
    (sum, array) => sum + (array.kind === 'scratch' ? array.bytes : 0),
    0,
  );
  const parts = [
    registers > 0 && counted(registers, 'register'),
    registers === 0 && others && (uniformity === 'uniform' ? `uniform (${others})` : others),
    spilled > 0 && 'spilled',
    scratchBytes > 0 && `${scratchBytes} bytes of scratch`,
    arrays.some(({ kind }) => kind === 'constant-data') && 'constant data',
  ];
  return parts.filter(Boolean).join(', ') || foldedAway;
}

/** All that there is to say after its label, a sentence each. */
export function describeVariable(result: CompileResult, variable: VariableReport): Phrase[] {
  const arrays = distinctBy(variable.arrays, (array) => JSON.stringify(array));
  return [
    ...describeLife(result, variable),
    ...describeUniformity(result, variable),
    ...arrays.map(describeArray),
  ];
}

function describeLife(result: CompileResult, variable: VariableReport): Phrase[] {
  const { live, sharedWith, arrays } = variable;
  const registers = registersHeldBy(result, variable);
  const held = [
    ...(registers > 0 ? [counted(registers, 'register')] : []),
    ...otherRegistersOf(result, variable),
  ];
  if (held.length === 0) {
    if (arrays.some(({ kind }) => kind !== 'split' && kind !== 'selects')) return [];
    return [
      [
        'It needs no register: it is a constant, is never read, or becomes a part of the instructions that use it.',
      ],
    ];
  }
  const lines = !live
    ? []
    : live[0] === live[1]
      ? phrase`, and is live only on ${lineLink(live[0])}`
      : phrase`, and is live from ${lineLink(live[0])} to ${lineLink(live[1])}`;
  const owner = result.source!.variables[sharedWith];
  const sharing = owner
    ? phrase` It is a copy of what ${code(owner.name, owner.line)} holds, and costs nothing more.`
    : [];
  return [phrase`At most, it holds ${series(held)} at once${lines}.${sharing}`];
}

function describeUniformity(result: CompileResult, variable: VariableReport): Phrase[] {
  const { uniformity } = variable;
  if (!uniformity) return [];
  if (uniformity !== 'uniform') {
    if (result.source!.variables[uniformity.input] === variable) {
      return [['Divergent: each lane of a wave has its own.']];
    }
    return [
      phrase`Divergent: it can differ between the lanes of a wave, because it ${describeDivergence(result.source!, uniformity)}.`,
    ];
  }
  const place =
    registersHeldBy(result, variable) > 0
      ? ' It takes registers all the same, because only the vector unit does float arithmetic, lookups and loads of writable memory.'
      : otherRegistersOf(result, variable).length > 0
        ? ' It lives in SGPRs, which cost no waves.'
        : '';
  return [[`Uniform: it is the same in every lane of a wave.${place}`]];
}

function describeArray(array: ArrayReport): Phrase {
  switch (array.kind) {
    case 'split':
      return [
        'In registers: with loops unrolled, every index is a constant, so each element is a value of its own.',
      ];
    case 'constant-data':
      return [
        'In constant data: it only ever holds constants, so its elements are loaded where they are needed.',
      ];
    case 'unread':
      return ['Removed: nothing reads it.'];
    case 'selects':
      return phrase`In registers, with selects: the index at ${lineLink(array.line)} is not a constant, so an access compares it with that of each element. Its ${array.bytes} bytes are within the ${array.most!} that stay in registers.`;
    case 'scratch': {
      if (array.most === null) {
        return ['In scratch memory: a pass that takes arrays out of it is switched off.'];
      }
      const size =
        array.most === 0
          ? 'this target keeps no such array in registers'
          : `its ${array.bytes} bytes are over the ${array.most} that stay in registers`;
      return phrase`In scratch memory, where each access is a load or a store: the index at ${lineLink(array.line)} is not a constant, and ${size}.`;
    }
  }
}
