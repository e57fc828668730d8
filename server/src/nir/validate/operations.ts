/** Checks one instruction against its row: the number of sources, and their widths and components. */
import { counted } from '../../base/wording';
import { textureRoles } from '../../ops/textures';
import type { AluInstruction, Instruction, NirFunction, TextureInstruction } from '../shader';
import { checkIntrinsic } from './intrinsics';
import { expectDeref, expectWordOrHalf, type Problems, refuseBoolean } from './problem';

export function checkOperation(
  instruction: Instruction,
  owner: NirFunction,
  problems: Problems,
): void {
  switch (instruction.kind) {
    case 'alu':
      return checkAlu(instruction, problems);
    case 'intrinsic':
      return checkIntrinsic(instruction, owner, problems);
    case 'texture':
      return checkLookup(instruction, problems);
    case 'constant':
      if (instruction.detail.length === instruction.components) return;
      return problems.add(
        instruction,
        'result',
        `the constant has ${counted(instruction.components, 'lane')}, but ${counted(instruction.detail.length, 'value')}`,
      );
    case 'phi':
      return instruction.sources.forEach((_, index) => {
        problems.expectBits(instruction, index, instruction.bitSize, 'the phi is');
        problems.expectComponents(instruction, index, instruction.components, 'the phi');
      });
    case 'deref':
      if (instruction.detail.step === 'var' || instruction.detail.step === 'cast') return;
      if (instruction.sources.length > 1) problems.expectComponents(instruction, 1, 1, 'an index');
      return expectDeref(instruction, 0, problems);
    case 'call':
      problems.expectCount(instruction, instruction.detail.parameterCount, instruction.detail.name);
      return;
    default:
      return;
  }
}

function checkAlu(instruction: AluInstruction, problems: Problems): void {
  const { operation, sources, bitSize } = instruction;
  const { inputs, output, name } = operation;
  if (!problems.expectCount(instruction, inputs.length, name)) return;
  if (output.components !== 0 && output.components !== instruction.components) {
    const message = `${name} gives ${counted(output.components, 'lane')}, not ${instruction.components}`;
    return problems.add(instruction, 'result', message);
  }
  if (output.bitSize !== 0 && output.bitSize !== bitSize) {
    return problems.add(
      instruction,
      'result',
      `${name} gives a ${output.bitSize}-bit value, not a ${bitSize}-bit one`,
    );
  }
  let unsized: number = output.bitSize === 0 ? bitSize : 0;
  for (let index = 0; index < inputs.length; index++) {
    const input = inputs[index];
    const { value, swizzle } = sources[index];
    if (input.bitSize === 0) unsized ||= value.bitSize;
    const expected = input.bitSize || unsized;
    if (value.bitSize !== expected) {
      const agreement = output.bitSize === 0 ? 'is declared as' : 'compares it with an operand of';
      const reason = `${name} ${input.bitSize ? 'takes' : agreement}`;
      problems.expectBits(instruction, index, expected, reason);
    } else if (input.base === 'float' && expected < 16) {
      const given = `${problems.nameOf(value)} is ${counted(expected, 'bit')} wide`;
      problems.add(instruction, index, `${given}, but ${name} takes floats of 16, 32 or 64 bits`);
    }
    const components = input.components || instruction.components;
    if (swizzle.length !== components) {
      problems.expectComponents(instruction, index, components, `this ${name}`);
    }
  }
}

const requiredRoles: Readonly<Record<string, readonly string[] | undefined>> = {
  txb: ['bias'],
  txl: ['lod'],
  txd: ['ddx', 'ddy'],
  txf_ms: ['ms_index'],
};

const scalarRoles = new Set(
  'projector comparator bias lod min_lod ms_index texture_offset sampler_offset'.split(' '),
);

function checkLookup(instruction: TextureInstruction, problems: Problems): void {
  const { operation, detail } = instruction;
  const { roles } = detail;
  roles.forEach((role, index) => {
    if (roles.indexOf(role) < index) problems.add(instruction, index, `a second (${role}) operand`);
    else if (scalarRoles.has(role)) problems.expectComponents(instruction, index, 1, `(${role})`);
    else if (role.endsWith('_deref')) expectDeref(instruction, index, problems);
    if (/_(handle|offset)$/.test(role)) refuseBoolean(instruction, index, role, problems);
    else if (textureRoles.has(role) && !/_deref$|^backend/.test(role)) {
      expectWordOrHalf(instruction, index, role, problems);
    }
  });
  const needsCoordinates = !operation.query || operation.implicitDerivatives;
  const required = [
    ...(needsCoordinates ? ['coord'] : []),
    ...(requiredRoles[operation.name] ?? []),
  ];
  const missing = required.find((role) => !roles.includes(role));
  if (missing) {
    problems.add(instruction, 'opcode', `${operation.name} needs a (${missing}) operand`);
  }
  if (instruction.components > 5) {
    problems.add(instruction, 'result', 'a lookup gives up to four lanes, and a fifth when sparse');
  }
}
