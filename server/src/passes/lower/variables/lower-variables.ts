/** Removes variables and derefs of every mode. */
import { Unsupported } from '../../../base/errors';
import type { Builder } from '../../../nir/edit/builder';
import { type Outcome, rewriteInstructions } from '../../../nir/edit/rewrite';
import { forEachInstruction, someInstruction } from '../../../nir/queries';
import type { Absence, Instruction, IntrinsicInstruction } from '../../../nir/shader';
import { Places } from '../../../nir/variables/places';
import { removeDeadCode } from '../../optimize/dead-code';
import type { Pass } from '../../pass';
import { lowerSlotAccess, lowerSystemValue } from './inputs-and-outputs';
import { lowerMemoryAccess, memorySpaces } from './memory';
import { lowerImageDeref, lowerTextureDerefs } from './resources';
import { promoteTemporaries } from './temporaries';
import { chainOf, splitCopies, storeInitializers } from './whole-values';

/**
 * Promoting a temporary can make another's index constant, so that it can be promoted too. This
 * many rounds are tried.
 */
const maxPromotions = 3;

const inMemory: Absence = { kind: 'in-memory' };

export const lowerVariables: Pass = {
  name: 'lower-variables',
  needs: involvesVariable,
  run(shader, context) {
    if (!someInstruction(shader, involvesVariable)) return false;
    forEachInstruction(shader, ({ kind, id }) => {
      if (kind === 'deref') shader.absences.set(id, inMemory);
    });
    const places = new Places(shader);
    splitCopies(shader);
    storeInitializers(shader, shader.entry, [...shader.variables, ...shader.entry.locals]);
    for (let round = 0; round < maxPromotions; round++) {
      if (!promoteTemporaries(shader)) break;
    }

    rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind === 'texture') lowerTextureDerefs(instruction, places, builder);
      if (instruction.kind !== 'intrinsic' || instruction.operation.sources[0] !== 'deref') {
        return undefined;
      }
      return lowerAccess(instruction, places, builder);
    });
    removeDeadCode.run(shader, context);
    // Only unknown operations can still read a deref, and they need just some value of its size.
    rewriteInstructions(shader, ({ kind, components, bitSize }, builder) =>
      kind === 'deref' ? builder.undefined(components, bitSize) : undefined,
    );
    shader.entry.locals = [];
    shader.info.scratchBytes = places.bytesIn('scratch');
    shader.info.sharedBytes = Math.max(shader.info.sharedBytes, places.bytesIn('shared'));
    return true;
  },
};

/** An access can also get its pointer from an unknown operation, and is then refused here. */
function involvesVariable(instruction: Instruction): boolean {
  if (instruction.kind === 'texture') {
    return instruction.detail.roles.some((role) => role.endsWith('_deref'));
  }
  return instruction.kind === 'deref' || (instruction.operation?.name.includes('deref') ?? false);
}

function lowerAccess(access: IntrinsicInstruction, places: Places, builder: Builder): Outcome {
  if (access.operation.name.startsWith('image_')) {
    return lowerImageDeref(access, places, builder);
  }
  const chain = chainOf(access.sources[0], access.origin);
  const { variable } = chain[0].detail;
  const mode = variable?.mode ?? chain[0].detail.mode;
  if (!variable || memorySpaces.has(mode)) {
    return lowerMemoryAccess(access, places.placeOf(chain), chain[0].sources.at(0), builder);
  }
  if (mode === 'system') return lowerSystemValue(access, variable, chain, places, builder);
  const isSlotted = mode === 'shader_in' || mode === 'shader_out' || mode === 'uniform';
  if (!isSlotted || access.operation.name.includes('atomic')) {
    throw new Unsupported(`accesses of this kind to ${mode} variables`, access.origin);
  }
  return lowerSlotAccess(access, variable, chain, places, builder);
}
