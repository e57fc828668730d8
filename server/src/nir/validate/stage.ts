/**
 * Checks that a shader's intrinsics, inputs and outputs fit its stage and their slots. These rules
 * are for the text alone: a pass may find an index to be a constant out of range, in code that
 * never runs.
 */
import { counted } from '../../base/wording';
import { derivativeIntrinsics } from '../../ops/alu';
import { bitsToSigned } from '../../ops/bits';
import { intrinsicOperation } from '../../ops/intrinsics';
import { directionOfMode, stagesWithLocation } from '../../ops/locations';
import type { Direction, Stage } from '../../ops/operation';
import { isAssigned, isSlotOf, mostSlots, slotCountOf, slotsByName } from '../io-slots';
import { numericIndex, sourceNamed, writeMaskOf } from '../operands';
import { constantBits, forEachInstruction } from '../queries';
import type { Instruction, IntrinsicInstruction, Shader } from '../shader';
import { type Problem, Problems } from './problem';

/** A slot of a uniform buffer has up to 16 components, when they are bytes. */
const highestIndices = Object.entries({ component: 15, slots: mostSlots, stream_id: 3 });

export function validateAgainstStage(shader: Shader): Problem[] {
  const { stage } = shader.info;
  const problems = new Problems(shader);
  for (const { mode, location, driverLocation, origin } of shader.variables) {
    const direction = directionOfMode(mode);
    const message = direction && locationProblem(location, driverLocation, direction, stage);
    if (message) {
      problems.all.push({ message, origin, instruction: null, part: 0, aboutFlow: false });
    }
  }
  forEachInstruction(shader, (instruction) => {
    const allowed = stagesOf(instruction);
    if (allowed && !allowed.includes(stage)) {
      const message = `${instruction.operation!.name} is for ${allowed.join(' or ')} shaders, but this is a ${stage} shader`;
      problems.add(instruction, 'opcode', message);
    } else if (instruction.kind === 'intrinsic') {
      checkIndices(instruction, stage, problems);
    }
  });
  return problems.all;
}

/** Older releases print derivatives as ALU operations. */
function stagesOf(instruction: Instruction): readonly Stage[] | null {
  if (instruction.kind === 'intrinsic') return instruction.operation.stages;
  const derivative = instruction.kind === 'alu' && derivativeIntrinsics.get(instruction.operation);
  return derivative ? intrinsicOperation(derivative).stages : null;
}

function checkIndices(intrinsic: IntrinsicInstruction, stage: Stage, problems: Problems): void {
  const { operation, detail } = intrinsic;
  const outOfRange = highestIndices.find(
    ([key, highest]) => !isUpTo(numericIndex(detail, key), highest),
  );
  if (outOfRange) {
    const [key, highest] = outOfRange;
    return problems.add(intrinsic, 'opcode', `${key} is from 0 to ${highest}, not ${detail[key]}`);
  }
  if (!operation.slots) return;
  const message =
    locationProblem(detail.location, numericIndex(detail, 'base'), operation.slots, stage) ??
    componentProblem(intrinsic);
  if (message) problems.add(intrinsic, 'opcode', message);
  else checkOffset(intrinsic, problems);
}

function isUpTo(value: number, highest: number): boolean {
  return value >= 0 && value <= highest;
}

/** Without a location, the driver's own number says which slot it is. */
function locationProblem(
  location: string | number | null | undefined,
  driverLocation: number,
  direction: Direction,
  stage: Stage,
): string | null {
  const lacks = (place: string): string => `a ${stage} shader has no ${direction} at ${place}`;
  if (typeof location === 'number' && isAssigned(location)) {
    return isSlotOf(location, stage, direction) ? null : lacks(`location ${location}`);
  }
  if (!stagesWithLocation(location, direction).includes(stage)) return lacks(`${location}`);
  const isPlaced = slotsByName.has(String(location)) || isUpTo(driverLocation, mostSlots - 1);
  return isPlaced ? null : lacks(`slot ${driverLocation}`);
}

/** Only 64-bit vectors run on into a second slot. */
function componentProblem(access: IntrinsicInstruction): string | null {
  const first = numericIndex(access.detail, 'component');
  const stored = sourceNamed(access, 'value');
  const components = stored
    ? 32 - Math.clz32(writeMaskOf(access, stored.swizzle.length))
    : access.components;
  const { bitSize } = stored?.value ?? access;
  if (first < 4 && components + (bitSize === 64 ? first / 2 : first) <= 4) return null;
  return `a slot has four components, but this takes ${counted(components, 'lane')} from component ${first} on`;
}

function checkOffset(access: IntrinsicInstruction, problems: Problems): void {
  const position = access.operation.sources.indexOf('offset');
  const source = access.sources.at(position);
  const bits = source && constantBits(source);
  if (!source || bits === undefined) return;
  const offset = Number(bitsToSigned(bits, source.value.bitSize));
  const slots = slotCountOf(access);
  if (offset >= 0 && offset < slots) return;
  const range =
    access.detail.slots === undefined
      ? 'the slots that a stage has'
      : `slots=${access.detail.slots}`;
  problems.add(access, position, `the offset ${offset} lies outside ${range}`);
}
