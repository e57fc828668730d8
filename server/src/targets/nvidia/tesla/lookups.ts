/** A Tesla lookup takes one tuple of at most four registers, and overwrites it with its results. */
import { Unsupported } from '../../../base/errors';
import { immediateOperand, tupleOperand } from '../../../machine/operands';
import { type MachineInstruction, PADDING, type ValueId } from '../../../machine/program';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import type { Pass } from '../../../passes/pass';
import { fieldsOf } from '../isa/instruction';
import { textureOf, type TextureRole } from '../isa/texture-fields';
import { lowerGradients, replaceGradients } from '../textures/lower-gradients';
import type { Rewriter } from './rewriter';

const order: readonly TextureRole[] = ['s', 't', 'r', 'layer', 'compare', 'sample', 'bias', 'lod'];
const mostOperands = 4;

/** Tesla has no TXD at all. */
export const lowerAllGradients: Pass = {
  name: lowerGradients.name,
  run: (shader) =>
    rewriteInstructions(shader, (lookup, builder) => {
      if (lookup.kind !== 'texture' || lookup.operation.name !== 'txd') return undefined;
      replaceGradients(lookup, builder);
      return 'changed';
    }),
};

export function tieLookup(rewriter: Rewriter, lookup: MachineInstruction): void {
  const { program } = rewriter;
  const fields = fieldsOf(lookup);
  const texture = textureOf(fields);
  if (texture.index === null) throw new Unsupported('indexed sampler arrays', lookup.origin);
  const [given, values] = [
    texture.groups.flat(),
    lookup.sources.flatMap((source) => source.values),
  ];
  const all = order.filter((role) => given.includes(role));
  const roles = all.slice(0, mostOperands);
  const results = lookup.results[0].values;
  const padded = <Member>(members: readonly Member[], padding: Member): Member[] =>
    Array.from(
      { length: Math.max(roles.length, results.length) },
      (_, at) => members[at] ?? padding,
    );
  const valueOf = (role: TextureRole): ValueId => values[given.indexOf(role)];

  const groups = [padded(roles, 'padding')];
  lookup.sources = [tupleOperand(program, padded(roles.map(valueOf), PADDING))];
  lookup.results = [Object.assign(tupleOperand(program, padded(results, PADDING)), { tiedTo: 0 })];
  // A shadow cube or array has no room for a level. nouveau drops a bias there, and passes gradients
  // through the quad; a register of its own stands in for both, and keeps the shader's meaning.
  for (const role of all.slice(mostOperands)) {
    lookup.sources.push(tupleOperand(program, [valueOf(role)]));
    groups.push([role]);
  }
  if (given.includes('offsets')) {
    // Offsets are fields of the instruction, and selection packed them into a constant.
    const packed = rewriter.definitionOf(
      tupleOperand(program, [valueOf('offsets')]),
    ) as MachineInstruction;
    lookup.sources.push(immediateOperand(packed.sources[0].bits));
    groups.push(['offsets']);
  }
  lookup.detail = { ...fields, texture: { ...texture, groups } };
}
