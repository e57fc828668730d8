/** Prints a shader in today's syntax, in a form that reads back as the same shader. */
import type { Origin } from '../base/locations';
import { NO_ORIGIN } from '../base/locations';
import { bitsToFloat } from '../ops/bits';
import {
  type Bits,
  type BitSize,
  longComponents,
  shortComponents,
  type Stage,
} from '../ops/operation';
import { textureOperations } from '../ops/textures';
import { heirsOf } from './edit/copies';
import type {
  ControlNode,
  DerefInstruction,
  Indices,
  Instruction,
  NirFunction,
  Shader,
  ShaderInfo,
  Source,
  TextureInstruction,
  Variable,
} from './shader';
import { shapeName } from './texture-shapes';

const indent = '    ';

/** With `passNamesOn`, a name outlives its instruction if a pass has made another to compute it. */
export function printShader(shader: Shader, passNamesOn = false): string {
  return printLines(shader, passNamesOn)
    .map(({ text }) => text)
    .join('\n');
}

/** Instructions, ifs and loops have an origin. */
export interface PrintedLine {
  readonly text: string;
  readonly origin: Origin;
}

const plain = (text: string): PrintedLine => ({ text, origin: NO_ORIGIN });

export function printLines(shader: Shader, passNamesOn = false): PrintedLine[] {
  const inherited = passNamesOn ? inheritedNames(shader) : new Map();
  const lines = headerLines(shader.info).map(plain);
  const add = (...texts: string[]): void => void lines.push(...texts.map(plain));
  const variableNames = nameVariables(shader);
  for (const variable of shader.variables) add(printVariable(variable, variableNames));
  for (const owner of shader.functions) {
    const flag = owner === shader.entry ? ' (entrypoint)' : '';
    const parameters = owner.parameterCount > 0 ? `${owner.parameterCount} params` : '';
    add(`decl_function ${owner.name} (${parameters})${flag}`, '', `impl ${owner.name} {`);
    for (const variable of owner.locals) add(indent + printVariable(variable, variableNames));
    new FunctionPrinter(shader, owner, variableNames, lines, inherited).printNodes(
      owner.body,
      indent,
    );
    add(`${indent}block b${owner.blocks.length}:`, '}', '');
  }
  return lines;
}

function headerLines({
  stage,
  name,
  workgroupSize,
  sharedBytes,
  scratchBytes,
  constantData,
  header,
}: ShaderInfo): string[] {
  const lines = [`shader: ${printedStage(stage)}`];
  if (name) lines.push(`name: ${name}`);
  if (workgroupSize) lines.push(`workgroup_size: ${workgroupSize.join(', ')}`);
  if (sharedBytes > 0) lines.push(`shared_size: ${sharedBytes}`);
  if (scratchBytes > 0) lines.push(`scratch: ${scratchBytes}`);
  if (constantData) {
    lines.push(`constant_words: ${constantData.map((word) => printBits(word, 32)).join(', ')}`);
  }
  const printed = ['shader', 'name', 'scratch', 'constant_words', ...workgroupKeys, ...sharedKeys];
  for (const [key, value] of header) if (!printed.includes(key)) lines.push(`${key}: ${value}`);
  return lines;
}

/** Inlining can bring variables of one name together. */
function nameVariables({ variables, functions }: Shader): Map<Variable, string> {
  const names = new Map<Variable, string>();
  const taken = new Set<string>();
  for (const variable of [variables, ...functions.map(({ locals }) => locals)].flat()) {
    let { name } = variable;
    while (name !== '' && taken.has(name)) name += `#${names.size}`;
    taken.add(name);
    names.set(variable, name);
  }
  return names;
}

function printVariable(variable: Variable, names: ReadonlyMap<Variable, string>): string {
  const { mode, qualifiers, location, component, initializer } = variable;
  const swizzle =
    component > 0 ? `.${(component < 4 ? shortComponents : longComponents)[component]}` : '';
  return [
    'decl_var',
    mode.endsWith('_temp') ? '' : mode,
    ...qualifiers.filter((qualifier) => qualifier !== 'compact'),
    variable.type.name,
    names.get(variable),
    location === null
      ? ''
      : `(${location}${swizzle}, ${variable.driverLocation}, ${variable.binding})`,
    qualifiers.includes('compact') ? 'compact' : '',
    initializer === null ? '' : `= ${initializer}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function printBits(bits: Bits, bitSize: BitSize): string {
  if (bitSize === 1) return bits ? 'true' : 'false';
  return `0x${bits.toString(16).padStart(bitSize / 4, '0')}`;
}

function printConstant(values: readonly Bits[], bitSize: BitSize): string {
  const exact = values.map((bits) => printBits(bits, bitSize)).join(', ');
  const floats = bitSize < 16 ? [] : values.map((bits) => bitsToFloat(bits, bitSize));
  // Bits that would be an outlandish float are most likely an integer.
  const plausible = (float: number): boolean => Math.abs(float) >= 1e-6 && Math.abs(float) < 1e15;
  if (!floats.some(plausible) || !floats.every((float) => float === 0 || plausible(float))) {
    return `(${exact})`;
  }
  const rounded = floats.map((float) => float.toFixed(6)).join(', ');
  return values.length === 1 ? `(${exact} = ${rounded})` : `(${exact}) = (${rounded})`;
}

function printIndices(indices: Indices): string {
  const entries = Object.entries(indices).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (key === 'wrmask' && value !== 0) {
      const letters = [...(Number(value) < 16 ? shortComponents : longComponents)];
      return `wrmask=${letters.filter((_, component) => Number(value) & (1 << component)).join('')}`;
    }
    if (key !== 'swizzle_mask' && String(value).startsWith('(')) return `${key}${value}`;
    return `${key === 'location' ? 'io ' : ''}${key}=${value}`;
  });
  return entries.length > 0 ? ` (${entries.join(', ').replace(', slots=', ' slots=')})` : '';
}

/** Only an instruction that computes the whole of a value takes its name. */
function inheritedNames(shader: Shader): Map<Instruction, string | undefined> {
  const inherited = new Map<Instruction, string | undefined>();
  for (const value of shader.sourceValues) {
    const [{ value: heir, origin }] = heirsOf(shader, value);
    if (heir.origin === origin && heir.components === value.components) {
      inherited.set(heir, shader.names[value.id]);
    }
  }
  return inherited;
}

class FunctionPrinter {
  private readonly names = new Map<Instruction, string>();

  constructor(
    shader: Shader,
    owner: NirFunction,
    private readonly variableNames: ReadonlyMap<Variable, string>,
    private readonly lines: PrintedLine[],
    inherited: ReadonlyMap<Instruction, string | undefined>,
  ) {
    // Values keep the text's names, and new ones are numbered above those, so that the dumps after
    // two passes differ only where the shaders do.
    let firstFree = 0;
    for (const name of shader.names) {
      const number = Number(/^(?:%|ssa_)(\d{1,9})$/.exec(name ?? '')?.[1] ?? -1);
      firstFree = Math.max(firstFree, number + 1);
    }
    const taken = new Set<string>();
    for (const block of owner.blocks) {
      for (const instruction of block.instructions) {
        const given = (shader.names[instruction.id] ?? inherited.get(instruction))?.replace(
          /^ssa_/,
          '%',
        );
        const name =
          given?.startsWith('%') && !taken.has(given) ? given : `%${firstFree + instruction.id}`;
        taken.add(name);
        this.names.set(instruction, name);
      }
    }
  }

  printNodes(nodes: readonly ControlNode[], margin: string): void {
    const { lines } = this;
    for (const node of nodes) {
      if (node.kind === 'block') {
        const predecessors = node.predecessors.map(({ index }) => ` b${index}`).join('');
        lines.push(plain(`${margin}block b${node.index}:  // preds:${predecessors}`));
        for (const instruction of node.instructions) {
          lines.push({ text: margin + this.instruction(instruction), origin: instruction.origin });
        }
        continue;
      }
      const isIf = node.kind === 'if';
      const opening = isIf ? `if ${this.source(node.condition)} {` : 'loop {';
      const hint = node.hint ? `  // ${node.hint.replace('dont-', "don't ")}` : '';
      lines.push({ text: margin + opening + hint, origin: node.origin });
      this.printNodes(isIf ? node.thenArm : node.body, margin + indent);
      const second = isIf ? node.elseArm : node.continueArm;
      if (second.length > 0) lines.push(plain(`${margin}} ${isIf ? 'else' : 'continue'} {`));
      this.printNodes(second, margin + indent);
      lines.push(plain(`${margin}}`));
    }
  }

  private source({ value, swizzle }: Source): string {
    const name = this.names.get(value) ?? '%removed';
    if (
      swizzle.length === value.components &&
      swizzle.every((component, position) => component === position)
    ) {
      return name;
    }
    const letters = value.components > shortComponents.length ? longComponents : shortComponents;
    return `${name}.${swizzle.map((component) => letters[component]).join('')}`;
  }

  private instruction(instruction: Instruction): string {
    const { components, bitSize } = instruction;
    const operation = this.operation(instruction);
    if (components === 0) return operation;
    const width = components === 1 ? `${bitSize}` : `${bitSize}x${components}`;
    return `${width.padEnd(5)} ${this.names.get(instruction)} = ${operation}`;
  }

  private operation(instruction: Instruction): string {
    const sources = instruction.sources.map((source) => this.source(source));
    const list = sources.join(', ');
    const bracketed = list ? ` (${list})` : '';
    switch (instruction.kind) {
      case 'alu':
        return `${instruction.operation.name}${instruction.detail ? `.${instruction.detail}` : ''} ${list}${instruction.exact ? ' // exact' : ''}`;
      case 'constant':
        return `load_const ${printConstant(instruction.detail, instruction.bitSize)}`;
      case 'undefined':
        return 'undefined';
      case 'phi':
        return `phi ${sources.map((source, index) => `b${instruction.detail[index].index}: ${source}`).join(', ')}`;
      case 'intrinsic':
        return `@${instruction.operation.name}${bracketed}${printIndices(instruction.detail)}`;
      case 'texture':
        return printLookup(instruction, sources);
      case 'deref':
        return `${this.derefStep(instruction, sources)} (${instruction.detail.mode} ${instruction.detail.type.name})`;
      case 'jump':
        return instruction.detail;
      case 'call':
        return `call ${instruction.detail.name} ${list}`.trimEnd();
      case 'unknown': {
        const { name, intrinsic, indices } = instruction.detail;
        // An unknown lookup has lost its roles, so it can only read back as an intrinsic.
        if (!intrinsic && instruction.components > 0 && list && !textureOperations.has(name)) {
          return `${name} ${list}`;
        }
        return `@${name}${bracketed}${printIndices(indices)}`;
      }
    }
  }

  private derefStep({ detail }: DerefInstruction, [parent, index]: readonly string[]): string {
    switch (detail.step) {
      case 'var':
        return `deref_var &${this.variableNames.get(detail.variable!) ?? detail.variable?.name}`;
      case 'struct':
        return `deref_struct &${parent}->${detail.field}`;
      case 'cast':
        return `deref_cast (${detail.type.name} *)${parent}`;
      case 'wildcard':
        return `deref_array_wildcard &(*${parent})[*]`;
      default:
        return `deref_${detail.step} &(*${parent})[${index}]`;
    }
  }
}

function printLookup(
  { operation, detail }: TextureInstruction,
  sources: readonly string[],
): string {
  const items = sources.map((source, index) => `${source} (${detail.roles[index]})`);
  if (operation.name === 'tg4') items.push(`${detail.gatherComponent} (gather_component)`);
  if (detail.gatherOffsets) {
    items.push(
      `{ ${detail.gatherOffsets.map((pair) => `(${pair.join(', ')})`).join(', ')} } (offsets)`,
    );
  }
  items.push(`${detail.texture} (texture)`, `${detail.sampler} (sampler)`);
  // What the text left open stays open.
  const settled = detail.otherShapes.length === 0;
  if (settled) items.push(detail.shape.dimension);
  const pin = settled && detail.shape.array ? ` // nirls: dim=${shapeName(detail.shape)}` : '';
  return `(${detail.resultType})${operation.name} ${items.join(', ')}${pin}`;
}

export function printedStage(stage: Stage): string {
  return `MESA_SHADER_${stage.toUpperCase()}`;
}

export const workgroupKeys = ['workgroup_size', 'workgroup-size', 'local-size', 'local_size'];
export const sharedKeys = ['shared_size', 'shared-size', 'shared'];
