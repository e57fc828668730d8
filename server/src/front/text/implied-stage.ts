/** The stage of a shader that does not state one, from its inputs and outputs. */
import { intrinsicOperations } from '../../ops/intrinsics';
import { builtInLocations, directionOfMode, stagesWithLocation } from '../../ops/locations';
import { type Stage, stages } from '../../ops/operation';
import type { Statement } from './statement';

const likeliestFirst: readonly Stage[] = [
  'fragment',
  'vertex',
  'tess_eval',
  'geometry',
  'tess_ctrl',
];

/** A line that contradicts those above it is passed over here, and the validator then reports it. */
export function impliedStage(statements: readonly Statement[]): Stage {
  let candidates = likeliestFirst;
  for (const statement of statements) {
    const allowed = stagesAllowing(statement);
    if (allowed === stages) continue;
    const left = candidates.filter((stage) => allowed.includes(stage));
    if (left.length > 0) candidates = left;
  }
  return candidates[0];
}

function stagesAllowing(statement: Statement): readonly Stage[] {
  if (statement.kind === 'variable') {
    const direction = directionOfMode(statement.mode);
    return direction ? stagesWithLocation(statement.location, direction) : stages;
  }
  if (statement.kind !== 'instruction' || statement.fault) return stages;
  if (statement.form === 'deref') {
    const { step, name, mode } = statement.detail;
    const direction = step === 'var' ? directionOfMode(mode) : null;
    return direction ? stagesWithLocation(builtInLocations.get(name!.text), direction) : stages;
  }
  if (statement.form !== 'intrinsic') return stages;
  const operation = intrinsicOperations.get(statement.opcode.text);
  if (!operation?.slots) return operation?.stages ?? stages;
  const withLocation = stagesWithLocation(statement.detail?.location, operation.slots);
  return operation.stages.filter((stage) => withLocation.includes(stage));
}
