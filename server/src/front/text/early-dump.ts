/** Tells a dump that Mesa printed before a driver's own passes from one that a back end was given. */
import type { ShaderSyntax } from './shader-syntax';

/** What Mesa's state tracker prints above a shader. Any other title names a pass or a back end. */
const stateTrackerBanner = /before handing off to driver/;

const answers = new WeakMap<ShaderSyntax, boolean>();

/**
 * Only Mesa prints a hash of the source, so a typed shader has none. Drivers lower every variable
 * before their back ends start, so a shader that still names one has not been through a driver.
 */
export function isEarlyDump(syntax: ShaderSyntax): boolean {
  const { sourceHash, title } = syntax;
  if (sourceHash === null || (title !== null && !stateTrackerBanner.test(title))) return false;
  if (!answers.has(syntax)) {
    const namesVariable = syntax.statements.some(
      (statement) => statement.kind === 'instruction' && statement.form === 'deref',
    );
    answers.set(syntax, namesVariable);
  }
  return answers.get(syntax)!;
}

/**
 * Mesa's OpenGL linker, which gives these names, has unrolled every loop that the driver would.
 * We can count the trips of some loops that it left, and must leave those too.
 */
export function isUnrolledAlready({ name }: ShaderSyntax): boolean {
  return /^GLSL\d+$/.test(name);
}
