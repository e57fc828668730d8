/** Turns what a compile left behind into the plain data of a `CompileResult`. */
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import type { Demand } from '../../machine/demand';
import {
  type MachineProgram,
  MAIN_FILE,
  type RegisterFile,
  type ValueId,
} from '../../machine/program';
import { registersIn } from '../allocate';
import type { CompileRequest } from '../options';
import type { Compilation } from '../pipeline';
import {
  type CompileResult,
  type FailureReport,
  Fate,
  type FileReport,
  type LimitReport,
  type Stats,
} from '../result';
import type { ResolvedSettings } from '../settings';
import { reportDriverRisk } from './driver-risk';
import { itemiseGap } from './gap';
import { reportListing } from './listing';
import { describeMachineValues, type MachineValues } from './machine-values';
import { nameMachineValues, type Namer } from './names';
import { reportPressure, shownDemand } from './pressure';
import type { SourceUses } from './source-uses';
import { reportSpills } from './spills';
import { reportTextures } from './textures';
import { Tracer } from './trace';
import { buildValueTable } from './value-table';

/** The result for a shader of which nothing is known yet. */
export function emptyResult(
  { name, stage }: ShaderSyntax,
  { target, allocator }: ResolvedSettings,
): CompileResult {
  return {
    name,
    stage,
    target: target.name,
    allocator,
    occupancyUnit: target.occupancyUnit,
    status: 'invalid',
    diagnostics: [],
    stats: null,
    sharedBytes: 0,
    arrayBytes: 0,
    files: [],
    pressure: null,
    gap: null,
    values: null,
    spills: [],
    failure: null,
    driverRisk: null,
    textures: [],
    limits: [],
    decisions: [],
    listing: null,
    dumps: [],
    binary: null,
  };
}

/** `uses` is null when only the figures are wanted. */
export function reportCompilation(
  compilation: Compilation,
  uses: SourceUses | null,
  lineCount: number,
  request: CompileRequest,
): Partial<CompileResult> {
  const { shader, program, allocation, code, settings } = compilation;
  const demand = shownDemand(compilation, MAIN_FILE) as Demand;
  const tracer = new Tracer(shader, program);
  let namer: Namer | undefined;
  const name: Namer = (value) =>
    (namer ??= nameMachineValues(shader, program, tracer, lineCount))(value);
  const pressure = reportPressure(compilation, demand, lineCount, uses && name);
  const machine = uses && code && describeMachineValues(compilation);
  return {
    stats: reportStats(compilation, pressure.peak),
    sharedBytes: shader.info.sharedBytes,
    arrayBytes: program.arrayBytes,
    files: program.files.map(reportFile),
    pressure,
    gap: machine && itemiseGap(compilation, machine, pressure.peak),
    values: uses && machine && buildValueTable(shader, program, machine, tracer, uses, lineCount),
    spills: allocation.kind === 'allocated' ? reportSpills(program, allocation.files, name) : [],
    failure: reportFailure(compilation, name),
    driverRisk: reportDriverRisk(compilation),
    textures: reportTextures(compilation, uses !== null),
    limits: machine ? reportLimits(program, machine, name) : [],
    decisions: shader.decisions,
    listing: request.listing && code ? reportListing(code, settings.target) : null,
    binary: (request.binary && code && settings.target.encode?.(code)) || null,
  };
}

function reportStats(compilation: Compilation, demand: number): Stats | null {
  const { allocation, code, limits, settings } = compilation;
  if (allocation.kind === 'failed' || !code) return null;
  const { scalarFile } = settings.target;
  return {
    gpr: allocation.registers,
    demand,
    warps: limits.warps(allocation.registers),
    inst: code.instructionCount,
    bytes: code.bytes,
    local: code.localBytes,
    spillBytes: code.spillBytes,
    spills: code.spills,
    fills: code.fills,
    ...(scalarFile !== undefined && {
      sgpr: allocation.files[scalarFile].units,
      sgprDemand: shownDemand(compilation, scalarFile)?.peak ?? 0,
    }),
  };
}

/** Naming every register costs as much as compiling a small shader, so it is done once a file. */
const fileReports = new Map<string, FileReport>();

function reportFile(file: RegisterFile): FileReport {
  const { name, units, unitsPerRegister, format } = file;
  const names = (nameOf: (unit: number) => string): string[] =>
    Array.from({ length: units }, (_, unit) => nameOf(unit));
  const key = `${name} ${units} ${units > 0 ? format(units - 1, 1) : ''}`;
  const report = fileReports.get(key) ?? {
    name,
    unitsPerRegister,
    registerNames: names((unit) => format(unit - (unit % unitsPerRegister), unitsPerRegister)),
    unitNames: names((unit) => format(unit, 1)),
  };
  fileReports.set(key, report);
  return report;
}

function reportFailure({ allocation, program }: Compilation, name: Namer): FailureReport | null {
  if (allocation.kind !== 'failed') return null;
  const { cause, origin, file, needed, setAside, stuck } = allocation;
  return {
    cause,
    line: origin,
    file,
    needed: registersIn(needed, program.files[file]) + setAside,
    setAside,
    stuck: stuck.map(({ value, reason }) => ({ ...name(value), reason })),
  };
}

function reportLimits(program: MachineProgram, machine: MachineValues, name: Namer): LimitReport[] {
  const reports: LimitReport[] = [];
  program.values.forEach(({ limit, file, size }, value) => {
    if (!limit || machine.fate[value] === Fate.Dead) return;
    const last = (Math.floor(limit.units / size) - 1) * size;
    reports.push({
      ...name(value as ValueId),
      lastRegister: program.files[file].format(last, size),
      reason: limit.reason,
      causeLine: limit.origin,
    });
  });
  return reports;
}
