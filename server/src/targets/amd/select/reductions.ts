/** Selects reductions and scans. The common passes build those that have no row here from shuffles. */
import type { IntrinsicInstruction } from '../../../nir/shader';
import { clusterSizeOf } from '../../../nir/shuffles';
import { nirFunction } from '../../../ops/alu';
import { reductionIdentity } from '../../../ops/intrinsics/subgroups';
import { type Row, withEffect } from '../isa/row';
import { floatRows, integerRows } from '../isa/vector';
import { type Combination, reduceMacro, scanMacros } from '../isa/whole-wave';
import type { Arithmetic } from './arithmetic';
import type { IntrinsicRule } from './selection';
import { reserveWholeWave } from './shuffles';
import type { Word } from './words';

export function ofExec(code: Arithmetic, row: Row): Word {
  return code.define('scalar', withEffect(row, 'convergent'), [code.exec()]);
}

function combinerOf({ detail, bitSize, components }: IntrinsicInstruction): Row | null {
  const name = String(detail.reduction_op);
  if (
    components > 1 ||
    (bitSize !== 16 && bitSize !== 32) ||
    reductionIdentity(name, bitSize) === null
  ) {
    return null;
  }
  const row = floatRows[bitSize].get(name) ?? (bitSize === 32 ? integerRows.get(name) : undefined);
  return row?.family === 'vop2' ? row : null;
}

export function selectsReduction(intrinsic: IntrinsicInstruction): boolean {
  return combinerOf(intrinsic) !== null;
}

export const reduceOrScan: IntrinsicRule = (selection, intrinsic) => {
  const { code } = selection;
  const {
    operation: { name },
    detail,
    bitSize,
    sources: [source],
  } = intrinsic;
  const combiner = String(detail.reduction_op);
  const word = selection.word(source);
  const isWhole = name === 'reduce' && selection.isUniform(intrinsic);
  if (isWhole && combiner === 'iadd' && selection.isUniform(source.value)) {
    return [code.operate('imul', ofExec(code, code.masks.count), code.uniform(word))];
  }
  const combination: Combination = {
    row: combinerOf(intrinsic)!,
    compute: nirFunction(combiner, bitSize),
    identity: reductionIdentity(combiner, bitSize) as number,
    cluster: clusterSizeOf(detail, code.waveSize),
  };
  reserveWholeWave(selection, 2);
  const sources = [code.register('vector', word)];
  if (name === 'reduce') {
    return [code.define(isWhole ? 'scalar' : 'vector', reduceMacro, sources, combination)];
  }
  const results = [code.newValue('vector'), code.newValue('scalar')];
  code.emit(scanMacros[name as keyof typeof scanMacros], results, sources, combination);
  return [results[0]];
};
