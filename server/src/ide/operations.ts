/** The signature and help of every operation, from the tables and for the forms that have none. */
import type { InstructionStatement } from '../front/text/statement';
import { aluOperations } from '../ops/alu';
import { intrinsicOperations } from '../ops/intrinsics';
import { olderAtomics } from '../ops/intrinsics/atomics';
import type {
  AluOperation,
  IntrinsicOperation,
  OperandType,
  TextureOperation,
} from '../ops/operation';
import { textureOperations } from '../ops/textures';

export interface OperationHelp {
  /** As typed, so with an intrinsic's `@`. */
  readonly name: string;
  readonly parameters: readonly string[];
  /** The whole signature, which holds each parameter's text. */
  readonly signature: string;
  readonly help: string;
  readonly hasResult: boolean;
}

function described(
  name: string,
  parameters: readonly string[],
  help: string,
  hasResult = true,
): OperationHelp {
  return {
    name,
    parameters,
    signature: `${name} ${parameters.join(', ')}`.trim(),
    help,
    hasResult,
  };
}

const fixedForms: readonly OperationHelp[] = [
  described('load_const', ['(values)'], 'a constant, with one value for each lane'),
  described('undefined', [], 'any value at all; compiled as zero'),
  described(
    'phi',
    ['block: value', '...'],
    'the value that belongs to the block that control came from',
  ),
  described('deref_var', ['&variable'], 'points to a variable'),
  described('deref_array', ['&(*parent)[index]'], 'points to an element of an array'),
  described('deref_array_wildcard', ['&(*parent)[*]'], 'points to every element of an array'),
  described('deref_struct', ['&parent->field'], 'points to a field of a struct'),
  described('deref_ptr_as_array', ['&(*parent)[index]'], 'steps a pointer by whole elements'),
  described('deref_cast', ['(type *)pointer'], 'treats a value as a pointer to a type'),
  described('call', ['function', 'arguments'], 'calls a function; compiled by inlining it', false),
  described('break', [], 'leaves the innermost loop', false),
  described('continue', [], 'starts the next round of the innermost loop', false),
  described('return', [], 'leaves the function', false),
  described('halt', [], 'ends the invocation', false),
  described('abort', [], 'ends the invocation with an error; compiled as halt', false),
];

function typeName({ base, bitSize, components }: OperandType): string {
  return `${base}${bitSize || ''}${components > 1 ? `x${components}` : ''}`;
}

function aluHelp({ name, inputs, output, help }: AluOperation): OperationHelp {
  const parameters = inputs.map((type, index) => `${'abcdefghijklmnop'[index]}: ${typeName(type)}`);
  const row = described(name, parameters, help);
  return { ...row, signature: `${row.signature} -> ${typeName(output)}` };
}

function intrinsicHelp({ name, sources, help, hasResult }: IntrinsicOperation): OperationHelp {
  const signature = `@${name} (${sources.join(', ')})`;
  return { name: `@${name}`, parameters: sources, signature, help, hasResult };
}

function textureHelp({ name, help }: TextureOperation): OperationHelp {
  const row = described(name, ['value (role)', '...', 'index (texture)', 'index (sampler)'], help);
  return { ...row, signature: `(type)${row.signature}` };
}

export const operationHelps: readonly OperationHelp[] = [
  ...[...aluOperations.values()].map(aluHelp),
  ...[...textureOperations.values()].map(textureHelp),
  ...fixedForms,
  ...[...intrinsicOperations.values()].map(intrinsicHelp),
];

const helpByName = new Map(operationHelps.map((row) => [row.name, row]));

export function helpFor({ form, opcode }: InstructionStatement): OperationHelp | null {
  if (form !== 'intrinsic') return helpByName.get(opcode.text) ?? null;
  return helpByName.get(`@${olderAtomics.get(opcode.text)?.name ?? opcode.text}`) ?? null;
}
