/** Sorts a module's instructions into its declarations, and its functions with their blocks. */
import { Malformed } from '../../base/errors';
import { decodeOperations, nameIn, type Operation, stringAt } from './binary';
import { DebugInformation } from './debug-information';
import { ById } from './ids';

/** By the decoration's name, with its first operand or 0. */
export type Decorations = ReadonlyMap<string, number>;

export interface EntryPoint {
  readonly name: string;
  /** Such as `Fragment`. */
  readonly model: string;
  readonly function: number;
}

export interface SpirvBlock {
  readonly label: number;
  readonly phis: Operation[];
  readonly body: Operation[];
  merge: Operation | null;
  terminator: Operation;
}

export interface SpirvFunction {
  readonly parameters: Operation[];
  /** By label. The first is where it starts. */
  readonly blocks: Map<number, SpirvBlock>;
}

/** One id of billions must not cost a table of that size. */
const mostIdRoom = 2 ** 18;

const noDecorations: Decorations = new Map();

const terminators = new Set([
  ...['Branch', 'BranchConditional', 'Switch', 'Return', 'ReturnValue', 'Unreachable'],
  ...[
    'Kill',
    'TerminateInvocation',
    'IgnoreIntersectionKHR',
    'TerminateRayKHR',
    'EmitMeshTasksEXT',
  ],
]);

const ignored = new Set([
  'Nop',
  'Extension',
  'MemoryModel',
  'SourceExtension',
  'ModuleProcessed',
  'DecorationGroup',
  'DecorateId',
  'DecorateString',
  'MemberDecorateString',
]);

export class SpirvModule {
  readonly entryPoints: EntryPoint[] = [];
  readonly capabilities: string[] = [];
  /** `OpExecutionMode` and `OpExecutionModeId`, of all entry points. */
  readonly modes: Operation[] = [];
  /** The types, constants and global variables, in order. */
  declarations: Operation[] = [];
  readonly functions = new Map<number, SpirvFunction>();
  /** The instruction that defines each id. */
  readonly definitions: ById<Operation>;
  readonly accessChains: Operation[] = [];
  /** The room to make in a table by id. */
  readonly idRoom: number;
  /** The name of each imported set of instructions. */
  readonly imports = new Map<number, string>();
  readonly debug: DebugInformation;

  private readonly decorations: ById<Map<string, number>>;
  /** By the struct's id and the member's index, as `id.index`. */
  private readonly memberDecorations = new Map<string, Map<string, number>>();
  /** By the id of an array's length that is not defined yet: the array's type. */
  private readonly lateLengths = new Map<number, Operation>();
  private readonly lengthsBefore = new Map<Operation, Operation>();
  private openFunction: SpirvFunction | null = null;
  private openBlock: SpirvBlock | null = null;

  /** Throws `Malformed` and `TooLarge`. */
  constructor(bytes: Uint8Array) {
    const operations = decodeOperations(bytes);
    const highestId = operations.reduce((most, { result }) => Math.max(most, result), 0);
    this.idRoom = Math.min(highestId + 1, mostIdRoom);
    this.definitions = new ById(this.idRoom);
    this.decorations = new ById(this.idRoom);
    this.debug = new DebugInformation(this.definitions, this.imports, this.idRoom);
    for (const operation of operations) this.add(operation);
    if (this.lengthsBefore.size > 0) {
      this.declarations = this.declarations.flatMap((each) => {
        const length = this.lengthsBefore.get(each);
        return length ? [length, each] : each;
      });
    }
    if (this.openFunction) throw new Malformed('it is cut short, inside a function');
    if (this.entryPoints.length === 0) throw new Malformed('it has no entry point');
  }

  decorationsOf(id: number, member?: number): Decorations {
    const found =
      member === undefined
        ? this.decorations.get(id)
        : this.memberDecorations.get(`${id}.${member}`);
    return found ?? noDecorations;
  }

  private add(operation: Operation): void {
    const { result, name, position } = operation;
    if (result !== 0) {
      if (this.definitions.has(result)) {
        throw new Malformed(`%${result} is defined again at word ${position}`);
      }
      this.definitions.set(result, operation);
      if (name === 'AccessChain' || name === 'InBoundsAccessChain') {
        this.accessChains.push(operation);
      }
    }
    if (this.debug.absorb(operation) || ignored.has(name)) return;
    if (this.hoistLateLength(operation)) return;
    if (this.openBlock) this.addToBlock(this.openBlock, operation);
    else if (this.openFunction) this.addToFunction(this.openFunction, operation);
    else this.addGlobal(operation);
  }

  /**
   * For an array as long as a specialised `gl_WorkGroupSize.x`, the built-in glslang works out the length
   * inside a function, after the type that needs it. That is not valid, but its meaning is plain.
   */
  private hoistLateLength(operation: Operation): boolean {
    const { name, result, operands } = operation;
    if (name === 'TypeArray' && !this.definitions.has(operands[1])) {
      this.lateLengths.set(operands[1], operation);
    }
    const array = name === 'CompositeExtract' && this.lateLengths.get(result);
    if (array) this.lengthsBefore.set(array, operation);
    return Boolean(array);
  }

  private addGlobal(operation: Operation): void {
    const { name, result, operands } = operation;
    switch (name) {
      case 'Capability':
        return void this.capabilities.push(nameIn('Capability', operands[0]));
      case 'ExtInstImport':
        return void this.imports.set(result, stringAt(operation, 0));
      case 'EntryPoint':
        return void this.entryPoints.push({
          name: stringAt(operation, 2),
          model: nameIn('ExecutionModel', operands[0]),
          function: operands[1],
        });
      case 'ExecutionMode':
      case 'ExecutionModeId':
        return void this.modes.push(operation);
      case 'Decorate':
        return this.decorate(operands[0], nameIn('Decoration', operands[1]), operands[2]);
      case 'MemberDecorate':
        return this.decorate(
          `${operands[0]}.${operands[1]}`,
          nameIn('Decoration', operands[2]),
          operands[3],
        );
      case 'GroupDecorate':
      case 'GroupMemberDecorate':
        return this.applyGroup(operation);
      case 'Function':
        return void this.functions.set(
          result,
          (this.openFunction = { parameters: [], blocks: new Map() }),
        );
      default:
        this.declarations.push(operation);
    }
  }

  private decorate(target: number | string, decoration: string, value = 0): void {
    const isMember = typeof target === 'string';
    const known = isMember ? this.memberDecorations.get(target) : this.decorations.get(target);
    const decorations = (known ?? new Map<string, number>()).set(decoration, value);
    if (isMember) this.memberDecorations.set(target, decorations);
    else this.decorations.set(target, decorations);
  }

  private applyGroup({ name, operands: [group, ...targets] }: Operation): void {
    const step = name === 'GroupDecorate' ? 1 : 2;
    for (let at = 0; at < targets.length; at += step) {
      const target = step === 1 ? targets[at] : `${targets[at]}.${targets[at + 1]}`;
      for (const [decoration, value] of this.decorationsOf(group)) {
        this.decorate(target, decoration, value);
      }
    }
  }

  private addToFunction(owner: SpirvFunction, operation: Operation): void {
    const { name, result, position } = operation;
    if (name === 'FunctionParameter') owner.parameters.push(operation);
    else if (name === 'FunctionEnd') {
      if (this.debug.files.size > 0) placeFirstOperations(owner);
      this.openFunction = null;
    } else if (name === 'Label') {
      this.openBlock = { label: result, phis: [], body: [], merge: null, terminator: operation };
      owner.blocks.set(result, this.openBlock);
    } else throw new Malformed(`Op${name} at word ${position} is outside any block`);
  }

  private addToBlock(block: SpirvBlock, operation: Operation): void {
    const { name, position } = operation;
    if (name === 'Label' || name === 'FunctionEnd') {
      throw new Malformed(`the block before word ${position} does not end in a branch`);
    }
    if (name === 'Phi') block.phis.push(operation);
    else if (name === 'LoopMerge' || name === 'SelectionMerge') block.merge = operation;
    else if (terminators.has(name)) [block.terminator, this.openBlock] = [operation, null];
    else block.body.push(operation);
  }
}

/** glslang may name no line until some way into a function. What comes before belongs to that function too. */
function placeFirstOperations({ blocks }: SpirvFunction): void {
  const unplaced: Operation[] = [];
  for (const { phis, body, merge, terminator } of blocks.values()) {
    for (const operation of [...phis, ...body, merge ?? terminator, terminator]) {
      if (operation.place) return unplaced.forEach((each) => (each.place = operation.place));
      unplaced.push(operation);
    }
  }
}
