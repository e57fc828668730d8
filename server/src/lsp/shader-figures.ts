/** What the views of NIR and of GLSL say alike about a result. */

import type { CompileRequest } from '../compile/options';
import type { CompileResult, ListingLine } from '../compile/result';
import type { ResolvedSettings } from '../compile/settings';
import { readSettingsComment } from '../compile/settings';
import type { ShaderText } from '../front/source-shader';
import { isSourceShader } from '../front/source-shader';
import { figureParts } from '../ide/explain/figures';
import type { AnySubject } from '../ide/explain/subject';
import type { ShaderFigures, SettingKey, ListingForm } from './extensions';

/** A request about a shader in either language. */
export interface AnyInquiry {
  readonly subject: AnySubject;
  readonly version: number;
  compile(request: CompileRequest): Promise<CompileResult>;
}

export function resultFigures(
  syntax: ShaderText,
  result: CompileResult,
  { maxRegisters, enabled, enabledByDefault }: ResolvedSettings,
): Pick<
  ShaderFigures,
  'status' | 'stats' | 'summary' | 'occupancyUnit' | 'occupancyIsBound' | 'settings'
> {
  const stated = readSettingsComment(syntax).settings;
  const isStated: Record<SettingKey, unknown> = {
    target: stated.target,
    allocator: stated.allocator,
    maxRegs: stated.maxRegisters,
    enable: stated.enable?.length,
    disable: stated.disable?.length,
  };
  const keys = (Object.keys(isStated) as SettingKey[]).filter((key) => isStated[key]);
  const line = isSourceShader(syntax)
    ? syntax.comments.at(0)?.line
    : syntax.settings
      ? syntax.firstLine + syntax.settings.line
      : undefined;
  return {
    status: result.status,
    stats: result.stats,
    summary: figureParts(result).join(' · '),
    occupancyUnit: result.occupancyUnit,
    occupancyIsBound: result.stage !== 'compute',
    settings: {
      target: result.target,
      allocator: result.allocator,
      maxRegs: maxRegisters,
      budget: result.pressure?.budget ?? null,
      fullBudget: result.pressure?.fullBudget ?? null,
      enabled: [...enabled],
      enabledByDefault: [...enabledByDefault],
      comment: line === undefined ? null : { line, keys },
    },
  };
}

/** It has no lines when the shader does not compile. */
export async function listingOf(
  inquiry: AnyInquiry,
  form: ListingForm,
): Promise<{ result: CompileResult; lines: readonly ListingLine[] }> {
  const known = inquiry.subject.result;
  const result = known.stats
    ? await inquiry.compile(form === 'nir' ? { nirListing: true } : { listing: true })
    : known;
  return { result, lines: result.nirListing ?? result.listing ?? [] };
}
