/** The requests behind the views, for a GLSL file. */

import { currentPipeline, findTarget } from '../../compile/catalogue';
import type { ResolvedSettings } from '../../compile/settings';
import { readGlslSettings } from '../../front/glsl/comments';
import type { CompiledGlsl } from '../../host/glsl/glsl-file';
import { spillMarks } from '../../ide/marks';
import { testedMacros } from '../../ide/source/settings-edit';
import { FileView } from '../../ide/source/view';
import { rangeOf } from '../../ide/text';
import type { ShaderFigures, ListingForm, Listing, Marks } from '../extensions';
import { resultFigures, listingOf } from '../shader-figures';
import type { GlslInquiry } from './inquiry';

export function glslFigures(inquiry: GlslInquiry): ShaderFigures {
  const {
    subject: { syntax, result },
    shown: { shader, compiled },
    view,
    version,
    placeOf,
  } = inquiry;
  const { defines, specializations } = readGlslSettings(syntax.files.textOf(0));
  return {
    version,
    index: 0,
    label: shader.name,
    firstLine: 0,
    lineCount: view.lineCount,
    ...resultFigures(syntax, result, settingsOf(compiled)),
    glsl: {
      uri: shader.uri,
      included: syntax.files.firstLines.slice(1).map((line) => placeOf(line).uri),
      defines,
      macros: testedMacros(syntax.files),
      constants: compiled.constants.map((constant) => ({
        ...constant,
        value: specializations.get(constant.id) ?? null,
      })),
    },
  };
}

export function settingsOf({ result, choices }: CompiledGlsl): ResolvedSettings {
  const pipeline = currentPipeline();
  return { ...choices, pipeline, target: findTarget(pipeline, result.target)! };
}

export async function glslListing(inquiry: GlslInquiry, form: ListingForm): Promise<Listing> {
  const { subject, view } = inquiry;
  const listed = await listingOf(inquiry, form);
  const inView = new FileView({ ...subject, result: listed.result });
  const lines = listed.lines.map(({ text, origin }) => {
    const chain = inView.linesTo(origin).map((line) => line + view.firstLine);
    return { text, sourceLine: chain.at(-1) ?? -1, calls: chain.slice(0, -1) };
  });
  return { figures: glslFigures(inquiry), lines };
}

export function glslMarks({ subject, view, version }: GlslInquiry): Marks {
  const {
    syntax,
    result: { pressure },
  } = subject;
  return {
    version,
    peaks: view.linesToPeak.slice(-1).map((line) => ({
      range: rangeOf(view, syntax.files.spanOf(line)),
      demand: pressure!.peak,
      overBudget: pressure!.peak > pressure!.budget,
    })),
    spills: spillMarks(subject)
      .filter(({ span }) => view.holds(span.line))
      .map(({ span, kind }) => ({ range: rangeOf(view, span), kind })),
  };
}
