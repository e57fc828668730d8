/**
 * The table of intrinsics. One that no target could select is left out on purpose: as an unknown
 * operation it still lets the shader have approximate figures.
 */
import { atomicOperations } from './intrinsics/atomics';
import { memoryOperations, variableOperations } from './intrinsics/memory';
import { stageOperations } from './intrinsics/stages';
import { subgroupOperations } from './intrinsics/subgroups';
import { systemValueOperations } from './intrinsics/system-values';
import { vendorOperations } from './intrinsics/vendors';
import { type IntrinsicOperation, numbered, requiredRow, tableOf } from './operation';

export const intrinsicOperations: ReadonlyMap<string, IntrinsicOperation> = tableOf(
  numbered([
    ...variableOperations,
    ...stageOperations,
    ...memoryOperations,
    ...atomicOperations,
    ...systemValueOperations,
    ...vendorOperations,
    ...subgroupOperations,
  ]),
);

export function intrinsicOperation(name: string): IntrinsicOperation {
  return requiredRow(intrinsicOperations, name);
}
