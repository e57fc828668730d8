/**
 * Estimates how many predicates nouveau keeps live from Fermi on. Our own code does not show that,
 * since selection never lets them run short.
 *
 * nouveau holds booleans in registers, but fuses a comparison with the `iand`, `ior` or `ixor` that
 * reads it. The other operand must then arrive in a predicate, so it is computed again just before its
 * first such reader in each block. The estimate follows the layout, and knows nothing of loops.
 */
import type { Instruction, Shader } from '../../nir/shader';
import { aluOperation } from '../../ops/alu';
import { isComparison } from './select/booleans';
import { findUsage } from './select/usage';

/** A predicate's life, in positions that count fused instructions. Both ends are included. */
interface Interval {
  readonly start: number;
  end: number;
}

const fusableLogic = new Set(['iand', 'ior', 'ixor'].map(aluOperation));

export function estimateDriverPredicates(shader: Shader): number {
  let counts: Int32Array | undefined;
  const predicateReadBy = new Map<Instruction, Interval>();
  for (const { instructions } of shader.entry.blocks) {
    const predicateHolding = new Map<Instruction, Interval>();
    for (const logic of instructions) {
      if (logic.kind !== 'alu' || !fusableLogic.has(logic.operation)) continue;
      counts ??= findUsage(shader).counts;
      const operand = findPredicateOperand(logic, predicateReadBy, counts);
      if (!operand) continue;
      const position = predicateReadBy.size;
      let predicate = predicateHolding.get(operand);
      if (!predicate) {
        predicateHolding.set(operand, (predicate = { start: position, end: position }));
        // Computing a fused operand again reads its own predicate again, wherever that was made.
        const inner = predicateReadBy.get(operand);
        if (inner) inner.end = position;
      }
      predicate.end = position;
      predicateReadBy.set(logic, predicate);
    }
  }
  return mostOverlapping(new Set(predicateReadBy.values()), predicateReadBy.size);
}

/** The operand that arrives in a predicate, if this is logic that nouveau fuses with the other. */
function findPredicateOperand(
  logic: Instruction,
  fused: ReadonlyMap<Instruction, unknown>,
  useCounts: Int32Array,
): Instruction | null {
  const [first, second] = logic.sources.map(({ value }) => value);
  if (useCounts[first.id] > 1 && useCounts[second.id] > 1) return null;
  const [comparison, other] = isComparison(second) ? [second, first] : [first, second];
  return isComparison(comparison) && (isComparison(other) || fused.has(other)) ? other : null;
}

function mostOverlapping(intervals: Iterable<Interval>, positions: number): number {
  const changes = new Int32Array(positions + 1);
  for (const { start, end } of intervals) {
    changes[start]++;
    changes[end + 1]--;
  }
  let [live, most] = [0, 0];
  for (const change of changes) {
    live += change;
    most = Math.max(most, live);
  }
  return most;
}
