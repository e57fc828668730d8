/** Puts in what the size of a subgroup settles, so that loops over it can be unrolled. */
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { invocationsOf } from '../../nir/workgroups';
import type { Pass } from '../pass';

export const foldSubgroupSize: Pass = {
  name: 'subgroup-size',
  switch: {
    name: 'subgroup-size',
    help: 'Treat the size and the number of subgroups as constants',
    onByDefault: true,
  },
  needs: (each) => each.kind === 'intrinsic' && each.operation.name.includes('subgroup'),
  run(shader, { capabilities: { subgroups } }) {
    if (!subgroups) return false;
    const count = shader.info.workgroupSize
      ? Math.ceil(invocationsOf(shader.info) / subgroups.size)
      : undefined;
    const known = new Map([
      ['load_subgroup_size', subgroups.size],
      ['load_num_subgroups', count],
      ['load_subgroup_id', count === 1 ? 0 : undefined],
    ]);
    return rewriteInstructions(shader, ({ kind, operation }, builder) => {
      const value = kind === 'intrinsic' ? known.get(operation.name) : undefined;
      return value === undefined ? undefined : builder.integer(value);
    });
  },
};
