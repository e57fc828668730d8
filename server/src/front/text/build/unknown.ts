/** An operation that is in no table keeps its width and sources, and earns a warning. */
import { didYouMean, rememberingClosest } from '../../../base/wording';
import type { Instruction } from '../../../nir/shader';
import { aluOperations } from '../../../ops/alu';
import { intrinsicOperations } from '../../../ops/intrinsics';
import { vendors } from '../../../ops/operation';
import { textureOperations } from '../../../ops/textures';
import { quote } from '../line/scanner';
import type { InstructionStatement } from '../statement';
import type { BuildContext, ShaderContext } from './context';
import type { Destination } from './definitions';
import { anyWord } from './literals';
import { readSource } from './sources';

const closestAlu = rememberingClosest([...aluOperations.keys()]);
const closestIntrinsic = rememberingClosest([...intrinsicOperations.keys()]);
const closestLookup = rememberingClosest([...textureOperations.keys()]);

function suggestionFor({ form, opcode: { text } }: InstructionStatement): string | undefined {
  if (form === 'intrinsic') return closestIntrinsic(text);
  if (form === 'texture') return closestLookup(text);
  return intrinsicOperations.has(text) ? undefined : closestAlu(text);
}

function explain(
  { vendor, diagnostics }: ShaderContext,
  statement: InstructionStatement,
): { cause: string; suggestion?: string } {
  const name = statement.opcode.text;
  const isIntrinsic = statement.form === 'intrinsic';
  const owner = isIntrinsic && Object.values(vendors).find(({ suffix }) => name.endsWith(suffix));
  if (owner && vendor !== null && owner !== vendors[vendor]) {
    return {
      cause: `${quote(name)} is an intrinsic for ${owner.name}, and the target is another vendor's`,
    };
  }
  if (isIntrinsic && intrinsicOperations.has(name)) {
    return { cause: `nirls has no code for ${quote(name)} on this target` };
  }
  return {
    cause: `unknown ${isIntrinsic ? 'intrinsic' : 'operation'} ${quote(name)}`,
    suggestion: diagnostics.hasRoom ? suggestionFor(statement) : undefined,
  };
}

/** `reason` replaces the usual start of the message. */
export function reportUnknown(
  context: BuildContext,
  statement: InstructionStatement,
  reason?: string,
): void {
  const { cause, suggestion } = reason ? { cause: reason } : explain(context.outer, statement);
  const message = `${cause}: it is kept as it stands, so the figures are approximate${didYouMean(suggestion)}`;
  context.report(statement.opcode, {
    severity: 'warning',
    code: 'unknown-op',
    message,
    suggestion,
  });
  context.outer.approximate = true;
}

export function buildUnknown(
  context: BuildContext,
  statement: InstructionStatement,
  destination: Destination,
  reason?: string,
): Instruction {
  const { opcode, operands } = statement;
  const intrinsic = statement.form === 'intrinsic';
  const name = statement.form === 'call' ? statement.detail.text : opcode.text;
  const sources = operands.map((operand) => readSource(context, operand, anyWord));
  reportUnknown(context, statement, reason);
  const detail = {
    name,
    intrinsic,
    indices: statement.form === 'intrinsic' ? statement.detail : {},
  };
  return context.emit('unknown', null, detail, sources, destination);
}
