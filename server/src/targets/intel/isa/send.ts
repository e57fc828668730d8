/** Messages to the shared units: memory, the sampler and the URB, where vertices are kept. */
import type { MachineEffect, MachineInstruction, MachineOperation } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import type { Environment } from '../../../nir/environment';
import { channelIndices, readChannel } from './operands';

/** One lane's view of a message. */
export interface Request {
  readonly environment: Environment;
  /** The environment's number for the lane. */
  readonly lane: number;
  /** The message's registers, four words each. */
  readonly parts: readonly (readonly number[])[];
  /** The indices of the buffer, texture or sampler that its descriptor names. */
  readonly indices: readonly number[];
}

/** A send's `detail`. Its sources are the descriptor's indices, then one run of registers. */
export interface Message {
  /** For the listing. */
  readonly name: string;
  readonly indexCount: number;
  /** The channels that it reads of each register in the run. */
  readonly masks: readonly number[];
  /** Returns the words of the response. */
  readonly serve: (request: Request) => readonly number[] | void;
  readonly waitsForGroup?: boolean;
  readonly endsThread?: boolean;
}

function executeSend(wave: Wave, { sources, results, detail }: MachineInstruction): void {
  const message = detail as Message;
  const run = sources[message.indexCount];
  for (const lane of wave.active) {
    const indices = sources
      .slice(0, message.indexCount)
      .map((index) => readChannel(wave, index, lane, 0));
    const parts = message.masks.map((_, part) =>
      channelIndices.map((channel) => wave.read(run.file, run.register + part, lane, channel)),
    );
    const words = message.serve({
      environment: wave.environment,
      lane: wave.firstLane + lane,
      parts,
      indices,
    });
    for (const { file, register, size } of results) {
      // A response has no write mask, so it overwrites the channels that it leaves undefined too.
      for (let at = 0; at < 4 * size; at++) {
        wave.write(file, register + (at >> 2), lane, words?.[at] ?? 0xdeadbeef, at & 3);
      }
    }
    if (message.endsThread) wave.exit(lane);
  }
  if (message.waitsForGroup) wave.barrier();
}

function sendRow(effect: MachineEffect, space?: string): MachineOperation {
  return { name: 'send', effect, space, execute: executeSend };
}

export const sends = {
  pure: sendRow('none'),
  convergent: sendRow('convergent'),
  read: sendRow('read', 'memory'),
  write: sendRow('write', 'memory'),
  barrier: sendRow('barrier'),
} as const;

export function messageOf({ operation, detail }: MachineInstruction): Message | null {
  return operation.execute === executeSend ? (detail as Message) : null;
}
