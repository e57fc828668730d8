/**
 * What nirls adds to the Language Server Protocol: its settings, commands, requests and
 * notifications. The VS Code client bundles this file, so it imports nothing at run time.
 *
 * Lines count from 0 in the whole document. Every answer is for the document's current text, and
 * waits for its compile. A request about a shader answers null when the document has none.
 */
import type { Location, Range, TextEdit } from 'vscode-languageserver';
import type { Stats, Status } from '../compile/result';
import type { PressureSeries } from '../ide/views/chart';
import type { FigureRow } from '../ide/views/figure-table';
import type { Sweep } from '../ide/views/sweep';

/** The `nirls` section of the editor's settings. */
export interface EditorSettings {
  /** `default` is `gm107` for NIR, and `navi21` for GLSL and SPIR-V. */
  target: string;
  /** `default` is the target's own. */
  allocator: 'default' | 'gcra' | 'ssa';
  /** 0 is the target's own budget. */
  maxRegs: number;
  enable: string[];
  disable: string[];
  /** False leaves GLSL files alone. */
  glsl: boolean;
  /** A relative one counts from the workspace folder. */
  includePaths: string[];
  /** Each is `NAME` or `NAME=VALUE`. */
  defines: string[];
  /** `glslang` or a command. Empty is the built-in one. A client must not take it from a workspace that is not trusted. */
  compiler: string;
  /** Modules of NIR passes. A client must not take these from such a workspace either. */
  plugins: string[];
  inlays: {
    /** Each value's registers. */
    registers: boolean;
    /** What became of a value that has no register: folded, constant, dead. */
    fates: boolean;
    /** Each line's demand. */
    demand: boolean;
    /** Each lookup's form. */
    textures: boolean;
  };
}

export const defaultSettings: EditorSettings = {
  target: 'default',
  allocator: 'default',
  maxRegs: 0,
  enable: [],
  disable: [],
  glsl: true,
  includePaths: [],
  defines: [],
  compiler: '',
  plugins: [],
  inlays: { registers: true, fates: true, demand: true, textures: true },
};

/** Beside the settings, `initializationOptions` may hold these. */
export interface ClientOptions {
  /** The client shows what `nirls.showSpills`, `nirls.goToPeak` and `nirls.reduce` return, so the server does not. */
  showsLocations?: boolean;
  /** The client opens NIR only under the language `nir`, so any other file is GLSL or included by some. */
  namesNir?: boolean;
}

/** Commands that run on the server. The first two take one `ShaderParams` and return `Location[]`. */
export const commands = {
  /** The stores and reloads, in line order. */
  showSpills: 'nirls.showSpills',
  goToPeak: 'nirls.goToPeak',
  /** Stands for a fix in a client that takes code actions only as commands. Takes one `FixParams`. */
  applyFix: 'nirls.applyFix',
  /** Takes one `ShaderParams`, and returns a small shader with the same failure, or null. Cancelling its progress gives the best so far. */
  reduce: 'nirls.reduce',
} as const;

/** What a click on a lens runs. */
export const commandOfAction = { peak: commands.goToPeak, spills: commands.showSpills };

/** The shader that holds a line; between shaders the next one, and after them all the last. */
export interface ShaderParams {
  uri: string;
  line: number;
}

export interface FixParams {
  uri: string;
  /** Of the text that the edits are for. */
  version: number;
  edits: TextEdit[];
}

/** What to compile with, over whatever the comment and the editor's settings say. */
export interface Choices {
  target?: string;
  /** `default` is the target's own. */
  allocator?: 'default' | 'gcra' | 'ssa';
  /** 0 is the target's own budget. */
  maxRegs?: number;
  enable?: string[];
  disable?: string[];
  /** For GLSL: `NAME` or `NAME=VALUE`, and `ID=VALUE`. */
  defines?: string[];
  specializations?: string[];
}

export type SettingKey = Exclude<keyof Choices, 'defines' | 'specializations'>;

export interface ShaderFigures {
  /** The document's version that these are for. */
  version: number;
  index: number;
  /** Its name or stage, with its pass in a log of passes. From the user's file: keep it text. */
  label: string;
  firstLine: number;
  lineCount: number;
  status: Status;
  stats: Stats | null;
  /** As the lens has it: "35 registers · demand 29 · up to 48 warps · 214 instructions". */
  summary: string;
  /** "warps" or "waves". */
  occupancyUnit: string;
  /** Outside compute shaders, `stats.warps` is only the bound that registers set. */
  occupancyIsBound: boolean;
  settings: {
    target: string;
    allocator: 'gcra' | 'ssa';
    /** Null when nothing sets it. */
    maxRegs: number | null;
    /** What results from the target, the workgroup and `maxRegs`; null without a compile. */
    budget: number | null;
    /** The same without `maxRegs`, which can only lower it. */
    fullBudget: number | null;
    /** Every switch that is on. */
    enabled: string[];
    /** Those that would be, for this shader, if no setting named any. */
    enabledByDefault: string[];
    /** The `// nirls:` comment in force, and the keys that it sets. */
    comment: { line: number; keys: SettingKey[] } | null;
  };
  /** Only for a GLSL document. */
  glsl?: GlslFigures;
}

/** All names are from the user's files: keep them text. */
export interface GlslFigures {
  /** Of the shader. For an included file, that is the last one in view that includes it. */
  uri: string;
  included: string[];
  /** Those of its `// nirls:` comments. */
  defines: string[];
  /** What its `#if`s test. */
  macros: string[];
  /** `value` is what a comment sets. */
  constants: { id: number; name: string; value: string | null }[];
}

export interface Catalogue {
  /** `registers` is the budget where no workgroup lowers it. */
  targets: {
    name: string;
    description: string;
    defaultAllocator: 'gcra' | 'ssa';
    registers: number;
  }[];
  allocators: { name: 'gcra' | 'ssa'; description: string }[];
  switches: { name: string; help: string; onByDefault: boolean }[];
  passes: string[];
}

export interface SettingsEditParams extends ShaderParams {
  /** Null removes a key. `enable` and `disable` are added to those that the comment has, and the other lists replace its own. */
  change: { [Key in keyof Choices]?: Choices[Key] | null };
}

export interface ChartData extends PressureSeries {
  figures: ShaderFigures;
}

export interface BudgetSweep extends Sweep {
  version: number;
  occupancyUnit: string;
}

/** For the whole document, in line order. In a big log, only the shaders compiled so far. */
export interface Marks {
  version: number;
  peaks: { range: Range; demand: number; overBudget: boolean }[];
  /** `value` is where a spilled value is defined. */
  spills: { range: Range; kind: 'value' | 'store' | 'reload' }[];
}

/** `nir` is the shader after all its NIR passes. */
export type ListingForm = 'machine' | 'nir';

export interface Listing {
  figures: ShaderFigures;
  /**
   * Empty when the shader does not compile. `sourceLine` is -1 for a label, and for whatever else has no line in
   * the document. In GLSL, `calls` are the document's lines that lead to it.
   */
  lines: { text: string; sourceLine: number; calls?: number[] }[];
}

export interface PassList {
  /** Each run of a pass that changed the shader, in order. The first is the shader as built. */
  passes: { name: string }[];
}

export interface PassDumpParams extends ShaderParams {
  /** An index into `PassList.passes`. */
  step: number;
}

/** A value keeps its number from pass to pass, so the two texts can be diffed as they are. */
export interface PassDump {
  name: string;
  text: string;
  /** Null for the first. */
  previous: { name: string; text: string } | null;
}

export interface ListedShader {
  /** From the user's file: keep it text. */
  label: string;
  line: number;
}

/** A shader of an open document, or of `text`; there without a line, the first. */
export type ComparedShader = (ShaderParams | { text: string; line?: number }) & {
  choices?: Choices;
  /** For GLSL: with every file as it was last saved. */
  saved?: boolean;
};

export interface ComparedSide {
  /** Its label and settings. */
  title: string;
  status: Status;
  stats: Stats | null;
  /** The source, which may be GLSL. On the right, a value or block has the name of the one that it matches on the left. */
  nir: string;
  /** The machine code, without the numbers of registers and labels. */
  code: string;
}

export interface Comparison {
  left: ComparedSide;
  right: ComparedSide;
  /** The table of figures. A side that did not compile has null. */
  rows: FigureRow[];
}

/** From the client. */
export interface Requests {
  'nirls/figures': { params: ShaderParams; result: ShaderFigures | null };
  'nirls/catalogue': { params: Record<string, never>; result: Catalogue };
  /** Changes or adds comments so that this shader alone has the new settings. */
  'nirls/settingsEdit': { params: SettingsEditParams; result: TextEdit[] | null };
  /** Null too when the shader has errors. A failed allocation still has a chart. */
  'nirls/chart': { params: ShaderParams; result: ChartData | null };
  /** Takes many compiles; cancel it when the text changes. */
  'nirls/budgetSweep': { params: ShaderParams; result: BudgetSweep | null };
  'nirls/marks': { params: { uri: string }; result: Marks | null };
  'nirls/listing': { params: ShaderParams & { form?: ListingForm }; result: Listing | null };
  'nirls/passes': { params: ShaderParams; result: PassList | null };
  'nirls/passDump': { params: PassDumpParams; result: PassDump | null };
  /** Waits for no compile. */
  'nirls/shaders': { params: { uri: string } | { text: string }; result: ListedShader[] };
  'nirls/compare': {
    params: { left: ComparedShader; right: ComparedShader };
    result: Comparison | null;
  };
  /** A SPIR-V module as NIR. Where it is opened under the module's path, Go to Definition leads to its source. */
  'nirls/moduleText': { params: { base64: string }; result: string | null };
  /** The start of a file is enough. */
  'nirls/looksLikeNir': { params: { text: string }; result: boolean };
}

export interface Notifications {
  /** From the client: these lines' shaders are compiled first. A GLSL file counts as the last in view. */
  'nirls/visibleRanges': { uri: string; ranges: { firstLine: number; lastLine: number }[] };
  /** From the server: shaders were compiled anew, after an edit or a change of settings. */
  'nirls/figuresChanged': { uri: string; version: number };
}

export type CommandResult = Location[];
