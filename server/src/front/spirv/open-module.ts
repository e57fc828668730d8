/** Makes a `SourceShader` of each entry point of a module. */
import { type Diagnostic, type DiagnosticCode } from '../../base/diagnostic';
import { Malformed, TooLarge, Unsupported } from '../../base/errors';
import { createLocations, lineOf, type Location, type Locations } from '../../base/locations';
import { extended } from '../../base/objects';
import { forEachInstruction, mayHave } from '../../nir/queries';
import type { Instruction, IntrinsicInstruction, Shader, ShaderInfo } from '../../nir/shader';
import type { Stage } from '../../ops/operation';
import { vendors, type Vendor } from '../../ops/operation';
import type { SpecializationConstant } from '../source-shader';
import {
  SourceFiles,
  type SourceShader,
  type Specializations,
  unreadableShader,
} from '../source-shader';
import type { Built } from '../text/build/build-shader';
import type { SettingsComment } from '../text/shader-syntax';
import type { DebugPlace } from './binary';
import { splitLines } from '../glsl/expand';
import { BadSpecialization } from './constants';
import { SpirvModule } from './module';
import { readShader, stageOf } from './read-shader';

/** The text that a module was compiled from just now. */
export interface KnownSource {
  readonly language: SourceShader['language'];
  readonly files: SourceFiles;
  readonly comments: readonly SettingsComment[];
  /** The compiler's warnings, and those about the comments. */
  readonly diagnostics: readonly Diagnostic[];
  /** Where the lines of the module lie in `files`. Without it, the files that the module names are added. */
  readonly locate?: (place: DebugPlace) => Location;
  /** What to try if the module turns out to be malformed. */
  readonly advice?: string;
  /** What the module calls the first of `files`. */
  readonly ownName?: string;
}

type LocatedSource = KnownSource & Required<Pick<KnownSource, 'locate'>>;

export function openModule(
  bytes: Uint8Array,
  specializations: Specializations,
  known = binaryAlone(),
): SourceShader[] {
  try {
    const module = new SpirvModule(bytes);
    const source = extended(known, { locate: known.locate ?? addNamedFiles(module, known) });
    return module.entryPoints.map(
      (_, index) => new EntryPointShader(module, index, source, specializations),
    );
  } catch (error) {
    const { language, comments, files } = known;
    const refusal = describeRefusal(error, known, createLocations(1));
    return [unreadableShader({ language, comments, files, stage: 'fragment' }, [refusal])];
  }
}

/** Code that the module gives no line is at the first line of the module itself. */
function binaryAlone(): KnownSource {
  const files = new SourceFiles();
  files.add('', []);
  return { language: 'spirv', files, comments: [], diagnostics: [] };
}

function addNamedFiles(
  { debug }: SpirvModule,
  { files, ownName }: KnownSource,
): LocatedSource['locate'] {
  const ownLines = files.lineCount;
  const indices = new Map<number, number>();
  for (const [id, { name, text, lastLine }] of debug.files) {
    const lines = splitLines(text);
    // glslang puts notes on its options before the text, and then starts the count again.
    const restart = lines.indexOf('#line 1');
    const isOwn = name === ownName && lastLine <= ownLines;
    indices.set(id, isOwn ? 0 : files.add(name, lines.slice(restart + 1), lastLine));
  }
  return ({ file, line, column }) => ({
    file: indices.get(file)!,
    line: line - 1,
    column: Math.max(0, column - 1),
  });
}

/** Any other error is a fault of ours, and is thrown on. */
function describeRefusal(
  error: unknown,
  { files, advice }: KnownSource,
  locations: Locations,
): Diagnostic {
  const at = (line: number, code: DiagnosticCode, message: string): Diagnostic => ({
    span: files.spanOf(line),
    severity: 'error',
    code,
    message,
  });
  if (error instanceof Malformed) {
    return at(
      0,
      'invalid-ir',
      `The SPIR-V is malformed: ${error.message}${advice ? `. ${advice}` : ''}`,
    );
  }
  if (error instanceof BadSpecialization) return at(0, 'setting', error.message);
  if (error instanceof TooLarge) {
    return at(lineOf(locations, error.origin), 'too-large', error.message);
  }
  if (error instanceof Unsupported) {
    return at(lineOf(locations, error.origin), 'unsupported', `Not supported: ${error.feature}`);
  }
  throw error;
}

function refuseOtherVendors(shader: Shader, vendor: Vendor): void {
  const isForeign = (each: Instruction): each is IntrinsicInstruction =>
    each.kind === 'intrinsic' && each.operation.vendors?.includes(vendor) === false;
  if (!mayHave(shader, isForeign)) return;
  forEachInstruction(shader, (each) => {
    if (!isForeign(each)) return;
    const feature = `${each.operation.name} intrinsics on ${vendors[vendor].name}'s targets`;
    throw new Unsupported(feature, each.origin);
  });
}

class EntryPointShader implements SourceShader {
  readonly language: SourceShader['language'];
  readonly name: string;
  readonly stage: Stage;
  readonly files: SourceFiles;
  readonly comments: readonly SettingsComment[];
  private knownInfo?: ShaderInfo | null;
  /**
   * Finding `info` means reading the whole shader. That result is kept here for the next `build`.
   */
  private spare: Built | null = null;

  constructor(
    private readonly module: SpirvModule,
    readonly index: number,
    private readonly source: LocatedSource,
    private readonly specializations: Specializations,
  ) {
    this.name = module.entryPoints[index].name;
    this.stage = stageOf(module.entryPoints[index]);
    ({ language: this.language, files: this.files, comments: this.comments } = source);
  }

  get constants(): SpecializationConstant[] {
    const { module } = this;
    return module.declarations.flatMap(({ result }) => {
      const id = module.decorationsOf(result).get('SpecId');
      return id === undefined ? [] : { id, name: module.debug.names.get(result) ?? '' };
    });
  }

  info(): ShaderInfo | null {
    if (this.knownInfo !== undefined) return this.knownInfo;
    try {
      this.spare = this.read();
    } catch {
      // The compile reads it again, and reports the fault.
    }
    const info = this.spare?.shader?.info;
    return (this.knownInfo = info ? { ...info } : null);
  }

  build(vendor: Vendor | null): Built {
    const built = this.spare ?? this.read();
    this.spare = null;
    const { shader } = built;
    return shader && vendor
      ? this.guarded(shader.locations, () => (refuseOtherVendors(shader, vendor), shader))
      : built;
  }

  specialized(further: Specializations): SourceShader {
    return new EntryPointShader(
      this.module,
      this.index,
      this.source,
      new Map([...this.specializations, ...further]),
    );
  }

  private read(): Built {
    const {
      module,
      specializations,
      files,
      source: { locate },
    } = this;
    const locations = createLocations(0, files.names, files.firstLines);
    return this.guarded(locations, () =>
      readShader(module, module.entryPoints[this.index], locations, { specializations, locate }),
    );
  }

  private guarded(locations: Locations, make: () => Shader): Built {
    const diagnostics = [...this.source.diagnostics, ...this.unknownSpecializations()];
    try {
      return { shader: make(), diagnostics, approximate: false };
    } catch (error) {
      return {
        shader: null,
        diagnostics: [...diagnostics, describeRefusal(error, this.source, locations)],
        approximate: false,
      };
    }
  }

  private unknownSpecializations(): Diagnostic[] {
    const { specializations, files } = this;
    if (specializations.size === 0) return [];
    const known = new Set(this.constants.map(({ id }) => id));
    return [...specializations.keys()]
      .filter((id) => !known.has(id))
      .map((id) => ({
        span: files.spanOf(0),
        severity: 'warning',
        code: 'setting',
        message: `Setting ignored: the shader has no specialisation constant ${id}`,
      }));
  }
}
