/** Checks the roles of a lookup's sources. */
import { textureRoles } from '../../ops/textures';
import type { TextureInstruction } from '../shader';
import type { Problems } from './problem';
import { expectDeref, expectWordOrHalf, refuseBoolean } from './sources';

const requiredRoles: Readonly<Record<string, readonly string[] | undefined>> = {
  txb: ['bias'],
  txl: ['lod'],
  txd: ['ddx', 'ddy'],
  txf_ms: ['ms_index'],
};

const scalarRoles = new Set(
  'projector comparator bias lod min_lod ms_index texture_offset sampler_offset'.split(' '),
);

export function checkLookup(instruction: TextureInstruction, problems: Problems): void {
  const { operation, detail } = instruction;
  const { roles } = detail;
  roles.forEach((role, index) => {
    if (roles.indexOf(role) < index) problems.add(instruction, index, `a second (${role}) operand`);
    else if (scalarRoles.has(role)) problems.expectLanes(instruction, index, 1, `(${role})`);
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
  if (instruction.lanes > 5) {
    problems.add(instruction, 'result', 'a lookup gives up to four lanes, and a fifth when sparse');
  }
}
