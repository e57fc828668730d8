/** Where each spilled value is stored and reloaded, and why it was chosen. */
import { lineOf, type Locations } from '../../base/locations';
import { type MachineProgram, MAIN_FILE, NONE, type ValueId } from '../../machine/program';
import { FILL, SPILL, transferredValues } from '../../machine/transfers';
import type { FileAllocation } from '../allocate';
import type { Compilation } from '../pipeline';
import type { SpillReport, SpillSite, ValueReference } from '../result';
import type { Namer } from './names';

interface Traffic {
  readonly slot: number;
  readonly stores: SpillSite[];
  readonly reloads: SpillSite[];
}

export function reportSpills(
  { program, allocation, shader }: Compilation,
  name: Namer,
): SpillReport[] {
  const files = allocation.kind === 'allocated' ? allocation.files : [];
  const choices = files.flatMap((file) => file.spillChoices).filter(({ remade }) => !remade);
  if (choices.length === 0) return [];
  const traffic = findTraffic(program, shader.locations);
  const slotPhis = findSlotPhis(program, files);
  const reports = choices.flatMap(({ value, measure, score, runnerUp, lastResort }) => {
    // A value that only passes from phi to phi in one slot costs nothing of its own.
    const sites = traffic[value];
    if (!sites) return [];
    const file = program.values.file(value);
    const slot = file === MAIN_FILE ? sites.slot * program.files[file].bytesPerUnit : sites.slot;
    const rival = runnerUp && scored(name(runnerUp.value), runnerUp.score);
    const { line, component } = name(value);
    const { stores, reloads } = sites;
    const phi = slotPhis.get(value);
    const slotPhi = phi === undefined ? null : name(phi);
    return {
      line,
      component,
      file,
      slot,
      stores,
      reloads,
      slotPhi,
      measure,
      score,
      runnerUp: rival,
      lastResort,
    };
  });
  return reports.sort(
    (first, second) => first.line - second.line || first.component - second.component,
  );
}

/** Spreading the reference would be many times slower, and there is one for each spilled component. */
function scored({ line, component }: ValueReference, score: number): SpillReport['runnerUp'] {
  return { line, component, score };
}

/** For each source of a phi that starts in a slot: the first such phi. */
function findSlotPhis(
  { blocks, values }: MachineProgram,
  files: readonly FileAllocation[],
): Map<ValueId, ValueId> {
  const phis = new Map<ValueId, ValueId>();
  for (const { result, sources } of blocks.flatMap((block) => block.phis)) {
    if (files[values.file(result)].phiRegisters[result] !== NONE) continue;
    for (const source of sources) if (!phis.has(source)) phis.set(source, result);
  }
  return phis;
}

/** By value. */
function findTraffic(
  { blocks, values, table }: MachineProgram,
  locations: Locations,
): (Traffic | null)[] {
  const traffic = new Array<Traffic | null>(values.count).fill(null);
  for (const { instructions, loopDepth } of blocks) {
    for (const id of instructions) {
      const stores = table.operation(id) === SPILL;
      if (!stores && table.operation(id) !== FILL) continue;
      const operand = stores ? table.firstResult(id) : table.firstSource(id);
      const site = { line: lineOf(locations, table.origin(id)), loopDepth };
      transferredValues(table.unpack(id)).forEach((value, position, all) => {
        const slot =
          table.register(operand) + Math.floor((position * table.size(operand)) / all.length);
        const sites = (traffic[value] ??= { slot, stores: [], reloads: [] });
        (stores ? sites.stores : sites.reloads).push(site);
      });
    }
  }
  return traffic;
}
