/**
 * Which values differ between the lanes of a wave, and so which ifs and loops must run by masking
 * lanes rather than by branching. It takes loop-closed SSA, and ignores a dump's own marks.
 *
 * Every value starts as scalar and only ever rises, along its uses, so the cost is linear.
 */
import { IntList } from '../../../base/int-list';
import type { TargetContext, DivergenceCauses } from '../../../machine/target';
import { isLoweredByRadv } from '../../../nir/amd-intrinsics';
import { lastBlock, phisOf } from '../../../nir/control-flow';
import { hasAccess } from '../../../nir/operands';
import { countInstructions, isAlu, isIntrinsic } from '../../../nir/queries';
import type {
  AluInstruction,
  If,
  Instruction,
  PhiInstruction,
  Shader,
  Source,
} from '../../../nir/shader';
import { clusterSizeOf } from '../../../nir/shuffles';
import { aluOperations } from '../../../ops/alu';
import { intrinsicOperations } from '../../../ops/intrinsics';
import type { IntrinsicOperation } from '../../../ops/operation';
import { waveSizeOf } from '../hardware';
import { scalarArithmetic } from '../isa/scalar';
import { type Construct, Structure } from './structure';

export enum Spread {
  /** The same in every lane, and in an SGPR. */
  Scalar,
  /** The same in every lane, but made by the vector unit, as all float arithmetic is. */
  UniformVector,
  Divergent,
}

export interface Divergence {
  /** By instruction id. */
  readonly spreads: Uint8Array;
  readonly masked: ReadonlySet<Construct>;
  /** The phis that a masked if does not make divergent, each with the one arm that defines it. */
  readonly definingArms: ReadonlyMap<Instruction, 0 | 1>;
  /** What first made each value divergent or each construct masked, unless it is so by itself. */
  readonly causes: ReadonlyMap<Instruction | Construct, Instruction | Construct>;
}

/** Whether its result is the same in every lane when its sources are. */
function readsSharedState({ name, memory, effect }: IntrinsicOperation): boolean {
  if (!memory) return name === 'get_ssbo_size';
  return effect !== 'write' && memory.space !== 'scratch';
}

function ignoresSources(instruction: Instruction, waveSize: number): boolean {
  if (instruction.kind !== 'intrinsic') return false;
  const { name, isUniform } = instruction.operation;
  if (name === 'reduce') return clusterSizeOf(instruction.detail, waveSize) === waveSize;
  return isUniform || hasAccess(instruction, 'smem-amd');
}

const imageReads = new Set(
  [...intrinsicOperations.values()].filter(({ name }) => /image_(size|load)$/.test(name)),
);

/** The spread of an instruction whose sources are all scalar. */
function ownSpread(instruction: Instruction, waveSize: number): Spread {
  switch (instruction.kind) {
    case 'alu':
      return instruction.bitSize === 1 || endsInScalar(instruction)
        ? Spread.Scalar
        : Spread.UniformVector;
    case 'texture':
      return Spread.UniformVector;
    case 'intrinsic': {
      const { operation } = instruction;
      if (imageReads.has(operation)) return Spread.UniformVector;
      const isShared =
        ignoresSources(instruction, waveSize) ||
        readsSharedState(operation) ||
        operation.name === 'shuffle';
      return isShared ? Spread.Scalar : Spread.Divergent;
    }
    case 'unknown':
      return Spread.Divergent;
    default:
      return Spread.Scalar;
  }
}

/** What a source's spread makes of its user's. */
function spreadThrough(
  user: Instruction,
  source: Instruction,
  spread: Spread,
  waveSize: number,
): Spread {
  // All lanes get the same from a shuffle when they all name one lane.
  if (isIntrinsic(user, 'shuffle') && user.sources[1].value !== source) return Spread.Scalar;
  if (spread === Spread.Divergent) return ignoresSources(user, waveSize) ? Spread.Scalar : spread;
  return user.bitSize === 1 || user.kind === 'intrinsic' || isFloatToInteger(user)
    ? Spread.Scalar
    : spread;
}

export function analyseDivergence(
  shader: Shader,
  structure: Structure,
  waveSize: number,
  findsCauses = false,
): Divergence {
  const spreads = new Uint8Array(shader.valueCount);
  const masked = new Set<Construct>();
  const definingArms = new Map<Instruction, 0 | 1>();
  // Elsewhere `undefined` is zero. RADV's culling code counts on it being anything.
  const ignoresUndefined = isLoweredByRadv(shader);
  const risen: Instruction[] = [];
  const newlyMasked: Construct[] = [];
  const causes = new Map<Instruction | Construct, Instruction | Construct>();
  const raise = (value: Instruction, spread: Spread, cause?: Instruction | Construct): void => {
    if (spread <= spreads[value.id]) return;
    spreads[value.id] = spread;
    risen.push(value);
    if (findsCauses && cause && spread === Spread.Divergent) causes.set(value, cause);
  };
  const mask = (construct: Construct | undefined, cause?: Instruction | Construct): void => {
    if (!construct || masked.has(construct)) return;
    if (findsCauses && cause) causes.set(construct, cause);
    masked.add(construct);
    newlyMasked.push(construct);
  };

  const uses = new UseLists(shader);
  for (const { instructions } of shader.entry.blocks) {
    for (const instruction of instructions) {
      for (const source of instruction.sources) uses.add(source, instruction);
      raise(instruction, ownSpread(instruction, waveSize));
    }
  }
  for (const branch of structure.ifs) uses.add(branch.condition, branch);
  maskEndlessLoops(structure, mask, masked);
  while (risen.length > 0 || newlyMasked.length > 0) {
    for (let value = risen.pop(); value; value = risen.pop()) {
      for (let use = uses.first[value.id]; use >= 0; use = uses.next.at(use)) {
        const user = uses.users[use];
        if (user.kind !== 'if') {
          raise(user, spreadThrough(user, value, spreads[value.id], waveSize), value);
        } else if (spreads[value.id] === Spread.Divergent) mask(user, value);
      }
    }
    for (let construct = newlyMasked.pop(); construct; construct = newlyMasked.pop()) {
      for (const phi of phisOf(structure.blockAfter(construct))) {
        const arm = ignoresUndefined ? onlyDefiningArm(phi, construct, structure) : null;
        if (arm === null) raise(phi, Spread.Divergent, construct);
        else definingArms.set(phi, arm);
      }
      if (construct.kind === 'if') {
        mask(structure.leaves.get(construct), construct);
      } else {
        // All its breaks work on the mask. A loop inside it may be reached with no lane left, and
        // only a masked one is sure to end then.
        const { breakingIfs, innerLoops } = structure.loops.get(construct)!;
        for (const inner of [...breakingIfs, ...innerLoops]) mask(inner, construct);
      }
    }
  }
  return { spreads, masked, definingArms, causes };
}

export function explainDivergence(shader: Shader, context: TargetContext): DivergenceCauses {
  const structure = new Structure(shader.entry);
  const { spreads, masked, causes } = analyseDivergence(
    shader,
    structure,
    waveSizeOf(context),
    true,
  );
  return {
    isDivergent: (part) =>
      'id' in part ? spreads[part.id] === Spread.Divergent : masked.has(part),
    causeOf: (part) => causes.get(part),
  };
}

/**
 * For a phi after an if whose other arm leaves it undefined: 0 for the then arm, or 1 for the else arm.
 * The other arm's lanes may get any value, so as in ACO the phi is as uniform as its one source.
 */
function onlyDefiningArm(
  phi: PhiInstruction,
  construct: Construct,
  structure: Structure,
): 0 | 1 | null {
  if (construct.kind !== 'if' || phi.bitSize === 1) return null;
  const arms = [construct.thenArm, construct.elseArm];
  if (!arms.every((arm) => structure.completes(arm))) return null;
  const [inThen, inElse] = arms.map(
    (arm) => phi.sources[phi.detail.indexOf(lastBlock(arm))].value.kind !== 'undefined',
  );
  return inThen === inElse ? null : inThen ? 0 : 1;
}

/** No lane gets past an endless loop but a wave without lanes does, which only masking expresses. */
function maskEndlessLoops(
  structure: Structure,
  mask: (construct: Construct) => void,
  masked: ReadonlySet<Construct>,
): void {
  for (const [loop, { hasBreak }] of structure.loops) {
    if (hasBreak) continue;
    for (
      let around: Construct | null = loop;
      around && !masked.has(around);
      around = around.parent
    ) {
      mask(around);
    }
  }
}

/** Each value's users, as linked lists in flat arrays. */
class UseLists {
  /** By id. */
  readonly first: Int32Array;
  /** By use. */
  readonly next: IntList;
  readonly users: (Instruction | If)[] = [];

  constructor({ valueCount, entry }: Shader) {
    this.first = new Int32Array(valueCount).fill(-1);
    this.next = new IntList(2 * countInstructions(entry.blocks));
  }

  add({ value }: Source, user: Instruction | If): void {
    this.first[value.id] = this.next.push(this.first[value.id]);
    this.users.push(user);
  }
}

/** The vector unit converts, but what follows is integer work for the scalar unit, so the result moves there. */
function isFloatToInteger(instruction: Instruction): boolean {
  return isAlu(instruction, 'f2i32') || isAlu(instruction, 'f2u32');
}

const scalarForms = new Set([
  ...scalarArithmetic.keys(),
  ...['mov', 'ineg', 'fneg', 'fabs', 'bcsel', 'ubfe', 'ibfe', 'ufind_msb'],
]);

/** By its number: whether an operation only renames, extends or packs bits. */
const movesBits = [...aluOperations.keys()].map((name) =>
  /^(vec\d|b2|[iu]2[iu]|extract_|(un)?pack_\d)/.test(name),
);

function endsInScalar(alu: AluInstruction): boolean {
  const { name, number, output } = alu.operation;
  if (isFloatToInteger(alu) || movesBits[number]) return true;
  const isPair = alu.components === 2 && output.components === 0 && name !== 'mov';
  return scalarForms.has(name) && !isPair;
}
