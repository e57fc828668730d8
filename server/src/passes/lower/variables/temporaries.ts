/** Turns local and global temporaries into SSA values, unless they are indexed by a value. */
import { componentOfSource } from '../../../nir/create';
import { Builder } from '../../../nir/edit/builder';
import { promoteRegisters } from '../../../nir/edit/construct-ssa';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { widthMovedBy, writeMaskOf } from '../../../nir/operands';
import { constantNumber, forEachInstruction, isIntrinsic } from '../../../nir/queries';
import { declareRegister, loadRegister, storeRegister } from '../../../nir/registers';
import type {
  DerefInstruction,
  Instruction,
  IntrinsicInstruction,
  Shader,
  Variable,
  Width,
} from '../../../nir/shader';
import { findChain, isTemporary } from '../../../nir/variables/paths';

/** One vector of a variable, or one component of it. */
interface Element {
  readonly variable: Variable;
  /** The indices and fields that lead to the vector. */
  readonly path: string;
  readonly shape: Width;
  readonly component: number | null;
}

/** Returns whether it promoted any, which may have made the indices of others constant. */
export function promoteTemporaries(shader: Shader): boolean {
  const elements = findElements(shader);
  if (elements.size === 0) return false;
  const declarer = new Builder(shader);
  const registers = new Map<Variable, Map<string, IntrinsicInstruction>>();
  rewriteInstructions(shader, (access, builder) => {
    const element = access.kind === 'intrinsic' && elements.get(access);
    if (!element) return undefined;
    const { variable, path, shape, component } = element;
    const byPath = registers.get(variable) ?? new Map<string, IntrinsicInstruction>();
    declarer.origin = access.origin;
    const register = byPath.get(path) ?? declareRegister(declarer, shape);
    registers.set(variable, byPath.set(path, register));

    if (access.components > 0) {
      const whole = loadRegister(builder, register);
      return component === null ? whole : componentOfSource(whole, component);
    }
    const value = access.sources[1];
    const mask = writeMaskOf(access, value.swizzle.length);
    if (component === null) storeRegister(builder, register, value, mask);
    else {
      const swizzle = new Array<number>(shape.components).fill(value.swizzle[0]);
      storeRegister(builder, register, { value: value.value, swizzle }, mask << component);
    }
    return 'removed';
  });
  promoteRegisters(shader, shader.entry, declarer.take() as IntrinsicInstruction[]);
  return true;
}

/** The element that each access names, for the variables whose accesses are all direct. */
function findElements(shader: Shader): Map<Instruction, Element> {
  const elements = new Map<Instruction, Element>();
  const indexed = new Set<Variable>();
  forEachInstruction(shader, (access) => {
    if (access.kind !== 'intrinsic' || access.operation.sources[0] !== 'deref') return;
    const chain = findChain(access.sources[0]);
    const variable = chain?.[0].detail.variable;
    if (!variable || !isTemporary(variable.mode)) return;
    const isPlain = isIntrinsic(access, 'load_deref') || isIntrinsic(access, 'store_deref');
    const element = isPlain && elementOf(access, variable, chain);
    if (element) elements.set(access, element);
    else indexed.add(variable);
  });
  for (const [access, { variable }] of elements) if (indexed.has(variable)) elements.delete(access);
  return elements;
}

function elementOf(
  access: IntrinsicInstruction,
  variable: Variable,
  chain: readonly DerefInstruction[],
): Element | null {
  const steps = chain
    .slice(1)
    .map(
      ({ detail, sources }) =>
        detail.field ?? (sources.length > 1 ? constantNumber(sources[1]) : undefined),
    );
  if (steps.includes(undefined)) return null;
  const { components, bitSize } = widthMovedBy(access);
  const parent = chain.length > 1 ? chain.at(-2)!.detail.type : null;
  const component = parent?.kind === 'vector' ? Number(steps.pop()) % parent.components : null;
  // Booleans are as wide as the accesses say, which depends on the stage of the dump.
  const shape = { components: parent?.kind === 'vector' ? parent.components : components, bitSize };
  return { variable, path: `${steps.join('.')} ${bitSize}x${shape.components}`, shape, component };
}
