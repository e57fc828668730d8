/** Turns what a compile left behind into the plain data of a `CompileResult`. */
import { callsTo, createLocations, lineOf, NO_ORIGIN } from '../../base/locations';
import { type GlslOutline, outlineOfFiles } from '../../front/glsl/outline';
import { type CompileInput, isSourceShader, lineCountOf } from '../../front/source-shader';
import type { Demand, FileAnalysis } from '../../machine/demand';
import { MAIN_FILE, type RegisterFile, registersIn } from '../../machine/program';
import type { CycleEstimate } from '../../machine/target';
import type { Shader } from '../../nir/shader';
import { optimize } from '../../passes/optimize/middle-end';
import type { HalfFileReason } from '../../targets/nvidia/decisions';
import { budgetOf } from '../allocate';
import { switchesOf } from '../catalogue';
import type { CompileRequest } from '../options';
import type { Compilation } from '../pipeline';
import {
  type CompileResult,
  type Details,
  type FailureReport,
  Fate,
  type FileReport,
  type LimitReport,
  type PassDecision,
  type Stats,
} from '../result';
import type { ResolvedSettings } from '../settings';
import { itemiseGap } from './gap';
import { reportListing, reportNirListing } from './listing';
import { describeMachineValues, type MachineValues } from './machine-values';
import { nameMachineValues, type Namer } from './names';
import { findPeakValues } from './peak-values';
import { findTies, peakOriginOf, reportPressure, shownDemand } from './pressure';
import type { SourceUses } from './source-uses';
import { reportSource } from './source/source-report';
import { TracedVariables } from './source/variables';
import { reportSpills } from './spills';
import { reportLookups, reportTextures } from './textures';
import { Tracer } from './trace';
import { buildValueTable } from './value-table';

/** The result for a shader of which nothing is known yet. */
export function emptyResult(
  input: CompileInput,
  { language, target, allocator, enabled }: ResolvedSettings,
): CompileResult {
  const files = isSourceShader(input) ? input.files : undefined;
  return {
    name: input.name,
    language,
    optimized: enabled.has(optimize.name),
    stage: input.stage,
    target: target.name,
    allocator,
    occupancyUnit: target.occupancyUnit,
    status: 'invalid',
    diagnostics: [],
    stats: null,
    bottleneck: null,
    sharedBytes: 0,
    arrayBytes: 0,
    files: [],
    pressure: null,
    values: null,
    locations: createLocations(0, files?.names, files?.firstLines),
    source: null,
    spills: [],
    failure: null,
    driverRisk: null,
    textures: [],
    details: null,
    listing: null,
    nirListing: null,
    dumps: [],
    binary: null,
  };
}

/** Each part is worked out once, and only if it is asked for. */
export class Report {
  private readonly demand: Demand;
  private knownTracer?: Tracer;
  private knownNamer?: Namer;
  private knownValues?: MachineValues;
  private knownSource?: { outline: GlslOutline; variables: TracedVariables };

  /** `uses` is null when only the figures are wanted, and for a shader that is not from text. */
  constructor(
    private readonly compilation: Compilation,
    private readonly uses: SourceUses | null,
    private readonly input: CompileInput,
  ) {
    this.demand = shownDemand(compilation, MAIN_FILE) as Demand;
  }

  summary({
    depth = 'details',
    listing,
    nirListing,
    binary,
  }: CompileRequest): Partial<CompileResult> {
    const { compilation, uses, name, source } = this;
    const lineCount = lineCountOf(this.input);
    const { shader, program, code, settings } = compilation;
    const pressure = reportPressure(compilation, this.demand, lineCount);
    const estimate = estimateCycles(compilation);
    return {
      stats: reportStats(compilation, pressure.peak, estimate),
      bottleneck: estimate?.bottleneck ?? null,
      sharedBytes: shader.info.sharedBytes,
      arrayBytes: program.arrayBytes,
      files: program.files.map(reportFile),
      pressure,
      values:
        uses &&
        code &&
        buildValueTable(compilation, this.machineValues, this.tracer, uses, lineCount),
      locations: shader.locations,
      source: source && reportSource(compilation, source.variables, source.outline, pressure),
      spills: reportSpills(compilation, name),
      failure: reportFailure(compilation, name),
      driverRisk: reportDriverRisk(compilation),
      textures: reportTextures(compilation),
      details: depth === 'details' ? this.details() : null,
      listing: listing && code ? reportListing(code, settings.target, shader.locations) : null,
      nirListing: nirListing ? reportNirListing(shader) : null,
      binary: (binary && code && settings.target.encode?.(code)) || null,
    };
  }

  details(): Details {
    const { compilation, demand, name } = this;
    const machine = compilation.code && this.machineValues;
    return {
      peakValues: findPeakValues(compilation, demand, name),
      ties: findTies(compilation, demand),
      gap: machine && itemiseGap(compilation, machine, demand.peak),
      limits: machine ? reportLimits(compilation, machine, name) : [],
      lookups: reportLookups(compilation),
      decisions: reportDecisions(compilation.shader),
    };
  }

  private readonly name: Namer = (value) => {
    this.knownNamer ??=
      this.source?.variables.name ?? nameMachineValues(this.compilation, this.tracer);
    return this.knownNamer(value);
  };

  /** Null for NIR, and when only the figures are wanted. */
  private get source(): { outline: GlslOutline; variables: TracedVariables } | null {
    const { compilation, input } = this;
    if (!isSourceShader(input) || !compilation.shader.notes?.areWanted) return null;
    if (this.knownSource) return this.knownSource;
    const outline = outlineOfFiles(input.files);
    const peakCalls = callsTo(
      compilation.shader.locations,
      peakOriginOf(compilation.unallocated, this.demand),
    );
    const variables = new TracedVariables(
      compilation,
      this.tracer,
      input.files,
      outline,
      peakCalls,
    );
    return (this.knownSource = { outline, variables });
  }

  private get tracer(): Tracer {
    return (this.knownTracer ??= new Tracer(this.compilation.shader, this.compilation.program));
  }

  private get machineValues(): MachineValues {
    return (this.knownValues ??= describeMachineValues(this.compilation));
  }
}

function estimateCycles({
  allocation,
  code,
  limits,
  settings: { target, enabled },
  shader: { info },
}: Compilation): CycleEstimate | undefined {
  if (allocation.kind === 'failed' || !code) return undefined;
  return target.estimateCycles?.(code, limits.warps(allocation.registers), { info, enabled });
}

function reportStats(
  compilation: Compilation,
  demand: number,
  estimate?: CycleEstimate,
): Stats | null {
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
    ...(estimate && {
      waveSize: code.waveSize,
      latency: estimate.latency,
      inverseThroughput: estimate.inverseThroughput,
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

function reportFailure(
  { allocation, program, shader }: Compilation,
  name: Namer,
): FailureReport | null {
  if (allocation.kind !== 'failed') return null;
  const { cause, origin, file, needed, setAside, stuck } = allocation;
  return {
    cause,
    line: lineOf(shader.locations, origin),
    file,
    needed: registersIn(needed, program.files[file]) + setAside,
    setAside,
    stuck: stuck.map(({ value, reason }) => ({ ...name(value), reason })),
  };
}

function reportLimits(
  { program, shader }: Compilation,
  machine: MachineValues,
  name: Namer,
): LimitReport[] {
  const { values, files } = program;
  return [...values.limits]
    .filter(([value]) => machine.fate[value] !== Fate.Dead)
    .sort(([first], [second]) => first - second)
    .map(([value, { units, reason, origin }]) => {
      const size = values.size(value);
      const lastRegister = files[values.file(value)].format(
        (Math.floor(units / size) - 1) * size,
        size,
      );
      return {
        ...name(value),
        lastRegister,
        reason: reason as HalfFileReason,
        causeLine: lineOf(shader.locations, origin),
      };
    });
}

function reportDecisions({ decisions, locations }: Shader): PassDecision[] {
  return decisions.map(
    (decision) =>
      ({
        ...decision,
        origin: lineOf(locations, decision.origin),
        partner: lineOf(locations, decision.partner),
        obstacle: lineOf(locations, decision.obstacle ?? NO_ORIGIN),
      }) as PassDecision,
  );
}

function reportDriverRisk(compilation: Compilation): CompileResult['driverRisk'] {
  const { allocation, analyses, shader, unallocated: program, settings } = compilation;
  if (allocation.kind === 'failed' || !settings.target.driverRisk) return null;
  const { liveness, demand } = analyses[MAIN_FILE] as FileAnalysis;
  return settings.target.driverRisk({
    shader,
    program,
    liveness,
    demand: registersIn(demand.peak, program.files[MAIN_FILE]),
    available: registersIn(allocation.files[MAIN_FILE].budget, program.files[MAIN_FILE]),
    rounds: Math.max(...allocation.files.map(({ rounds }) => rounds)),
    usedLastResort: allocation.files.some(({ usedLastResort }) => usedLastResort),
    hasDefaultSettings: hasDefaultSettings(compilation),
  }) as CompileResult['driverRisk'];
}

function hasDefaultSettings({ settings, program, limits }: Compilation): boolean {
  const { pipeline, target, allocator, enabled, enabledByDefault, maxRegisters } = settings;
  return (
    allocator === target.defaultAllocator &&
    budgetOf(program, limits, maxRegisters) === budgetOf(program, limits, null) &&
    switchesOf(pipeline, target).every(
      ({ name }) => enabled.has(name) === enabledByDefault.has(name),
    )
  );
}
