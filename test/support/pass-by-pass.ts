/** Runs a shader as NIR before and after each pass of the middle end, to name one that changes its words. */
import { commonStepsOf } from '../../server/src/compile/catalogue';
import { buildInput } from '../../server/src/compile/compile';
import { resolveSettings } from '../../server/src/compile/settings';
import { arrayOf, isArrayAccess } from '../../server/src/nir/arrays';
import { BufferNames } from '../../server/src/nir/bindings';
import { rewriteInstructions } from '../../server/src/nir/edit/rewrite';
import { requiredSource } from '../../server/src/nir/operands';
import { StepLimitError } from '../../server/src/nir/environment';
import { validateShader } from '../../server/src/nir/validate/validate';
import { isOn, passesOf } from '../../server/src/passes/pass';
import { runPasses } from '../../server/src/passes/run-passes';
import { nirRunner } from '../../server/src/run/runners';
import { firstDifference } from './outcomes';

/** The passes that run under `optimize` alone. */
function middleEndPassesIn(steps) {
  const others = passesOf(
    steps.flatMap((step) => ('steps' in step ? (step.otherwise ?? []) : step)),
  );
  return passesOf(steps).filter((pass) => !others.includes(pass));
}

/** A rule that is not exact may round differently, so all arithmetic is made `precise`. */
function makePrecise({ entry }) {
  for (const { instructions } of entry.blocks) {
    for (const instruction of instructions) instruction.exact ||= instruction.kind === 'alu';
  }
}

/** Seeded inputs can send an index outside its array. The result is then undefined, and a pass may change it. */
function leavesAnArray(shader, run) {
  const flagBuffer = 999;
  rewriteInstructions(shader, (access, builder) => {
    if (!isArrayAccess(access)) return undefined;
    const isOutside = builder.alu('uge', requiredSource(access, 'offset'), arrayOf(access).bytes);
    const sources = [flagBuffer, 0, builder.alu('b2i32', isOutside)];
    builder.intrinsic('ssbo_atomic', sources, { atomic_op: 'ior' }, 1, 32);
    return 'changed';
  });
  const key = new BufferNames(shader.info, 'ssbo').keyOf(flagBuffer);
  return run(shader, { ssbo: { [key]: [0] } }).ssbo[key][0] === 1;
}

/** A pass that stands in several places stays one object, since groups know their passes by identity. */
function withRun(step, run, made = new Map()) {
  const inside = (steps) => steps?.map((each) => withRun(each, run, made));
  if (made.has(step)) return made.get(step);
  const { steps, untilStable, repeatedAfter = [] } = step;
  const repeats = [...repeatedAfter].map(([pass, causes]) => [...inside([pass]), inside(causes)]);
  const changes = step.run
    ? { run: () => run(step) }
    : steps
      ? { steps: inside(steps) }
      : { untilStable: inside(untilStable), repeatedAfter: new Map(repeats) };
  return made.set(step, { ...step, ...changes }).get(step);
}

/** `compared` names a pass for each time that it changed the shader. Null if the run proves nothing. */
export function comparePassByPass(input, overrides, { seed = 1, maxSteps = 200_000 } = {}) {
  const { pipeline, target, enabled } = resolveSettings(input, { overrides });
  const [written, shader] = [0, 1].map(() => buildInput(input, target.vendor).shader!);
  const capabilities = target.capabilities({ info: shader.info, enabled });
  const context = { capabilities, enabled, mayHoist: true, roomAround: (registers) => registers };
  const steps = commonStepsOf(pipeline, target);
  const watched = middleEndPassesIn(steps);
  const interpret = (form, inputs = {}, limit = maxSteps * 100) =>
    nirRunner(written, form, capabilities.subgroups?.size)(inputs, seed, limit);
  const [compared, problems]: string[][] = [[], []];
  let before;
  const run = (pass) => {
    // The passes that share a walk run one by one here, so that a fault has one name.
    if (pass.parts) {
      return pass.parts
        .filter((part) => isOn(part, context))
        .map(run)
        .includes(true);
    }
    if (!watched.includes(pass)) {
      const changed = pass.run(shader, context);
      // Lowering may round differently, where the other shared passes must not.
      if (changed && !pass.switch) before = null;
      return changed;
    }
    if (!before) makePrecise(shader);
    before ??= interpret(shader, {}, maxSteps);
    if (!pass.run(shader, context)) return false;
    // Flattening and selecting from arrays run more instructions than before.
    const after = interpret(shader);
    const problem = validateShader(shader)[0]?.message ?? firstDifference(before, after);
    if (problem) problems.push(`${pass.name}: ${problem}`);
    compared.push(pass.name);
    before = after;
    return true;
  };
  try {
    runPasses(
      shader,
      steps.map((step) => withRun(step, run)),
      context,
    );
  } catch (error) {
    if (!(error instanceof StepLimitError)) throw error;
    if (problems.length === 0) return null;
  }
  if (problems.length > 0 && leavesAnArray(buildInput(input, target.vendor).shader, interpret)) {
    return null;
  }
  return { compared, problems, watched: watched.map(({ name }) => name) };
}
