/** An operation that is in no table keeps its width and sources, and earns a warning. */
import { aluOperations } from '../../ops/alu';
import { intrinsicOperations } from '../../ops/intrinsics';
import type { Vendor } from '../../ops/operation';
import { textureOperations } from '../../ops/textures';
import { quote } from '../../syntax/line/scanner';
import type { InstructionStatement } from '../../syntax/statement';
import { closestName, didYouMean } from '../../syntax/suggest';
import { createInstruction } from '../create';
import type { Instruction } from '../shader';
import type { BuildContext } from './context';
import { anyWord } from './literals';
import { type Destination, readSource } from './sources';

const vendorNames: Readonly<Record<Vendor, string>> = {
  amd: 'AMD',
  nvidia: 'NVIDIA',
  intel: 'Intel',
};
const vendorSuffixes = new Map<string, Vendor>([
  ['amd', 'amd'],
  ['nv', 'nvidia'],
  ['intel', 'intel'],
]);

/** Searching a table is slow, and the same names come up at every keystroke. */
const suggestions = new Map<string, string | undefined>();
const mostSuggestions = 2000;

function suggestionFor({ form, opcode: { text } }: InstructionStatement): string | undefined {
  if (form === 'alu' && intrinsicOperations.has(text)) return undefined;
  const key = `${form} ${text}`;
  if (!suggestions.has(key)) {
    if (suggestions.size >= mostSuggestions) suggestions.clear();
    const table =
      form === 'intrinsic'
        ? intrinsicOperations
        : form === 'texture'
          ? textureOperations
          : aluOperations;
    suggestions.set(key, closestName(text, table.keys()));
  }
  return suggestions.get(key);
}

/** `reason` replaces the usual start of the message. */
export function buildUnknown(
  context: BuildContext,
  statement: InstructionStatement,
  { lanes, bitSize }: Destination,
  reason?: string,
): Instruction {
  const { opcode, operands } = statement;
  const intrinsic = statement.form === 'intrinsic';
  const name = statement.form === 'call' ? statement.detail.text : opcode.text;
  const sources = operands.map((operand) => readSource(context, operand, anyWord));
  const vendor = intrinsic ? vendorSuffixes.get(name.slice(name.lastIndexOf('_') + 1)) : undefined;
  const foreign =
    vendor !== undefined && context.outer.vendor !== null && vendor !== context.outer.vendor;
  const known = intrinsic && intrinsicOperations.has(name);
  const suggestion =
    foreign || known || reason || !context.outer.diagnostics.hasRoom
      ? undefined
      : suggestionFor(statement);
  const cause =
    reason ??
    (foreign
      ? `${quote(name)} is an intrinsic for ${vendorNames[vendor]}, and the target is another vendor's`
      : known
        ? `nirls has no code for ${quote(name)} on this target`
        : `unknown ${intrinsic ? 'intrinsic' : 'operation'} ${quote(name)}`);
  const message = `${cause}: it is kept as it stands, so the figures are approximate${didYouMean(suggestion)}`;
  context.report(opcode, { severity: 'warning', code: 'unknown-op', message, suggestion });
  context.outer.approximate = true;
  const detail = {
    name,
    intrinsic,
    indices: statement.form === 'intrinsic' ? statement.detail : {},
  };
  return context.emit(
    createInstruction(
      context.shader,
      'unknown',
      null,
      detail,
      sources,
      lanes,
      bitSize,
      context.line,
    ),
  );
}
