/** Why the driver may fail on a shader that compiles here, how sure that is, and what helps. */
import type { CompileResult } from '../../compile/result';
import type { DriverRisk } from '../../machine/target';
import type { DriverSign } from '../../targets/nvidia/decisions';
import { driverRecord } from '../../targets/nvidia/driver-risk';

export function describeDriverRisk({ driverRisk: risk }: CompileResult): string | null {
  if (!risk) return null;
  const targets = driverRecord.targets.join(' and ');
  return [
    'The driver may fail to compile this shader.',
    ...risk.signs.flatMap((sign) => [
      describeSign(sign, risk),
      ...(risk.measured ? [describeHitRate(sign)] : []),
    ]),
    describeRemedy(risk),
    risk.measured
      ? `The counts are from ${targets}, on the shaders that this rule was chosen on.`
      : `How often this warning is right was measured only on ${targets}, with default settings.`,
  ].join(' ');
}

function describeSign(sign: DriverSign, { demand, available }: DriverRisk<DriverSign>): string {
  switch (sign.kind) {
    case 'wide-results':
      return (
        `The demand of ${demand} exceeds the ${available} registers, and ${sign.live} results that each need an aligned group of four are live at once, ` +
        'so nouveau may still be spilling when it gives up after three rounds.'
      );
    case 'predicates':
      return (
        `nouveau would keep about ${sign.live} predicates live for the logic on comparisons, and spill ${sign.spilled} into registers. ` +
        `With the demand of ${demand} that exceeds the ${available} registers, and both kinds of spill must fit into its three rounds.`
      );
    case 'rounds':
      return `Allocation here took ${sign.rounds} rounds of colouring, and nouveau stops after three.`;
    case 'last-resort':
      return 'Allocation here took a constrained tuple as a spill candidate of last resort, which nouveau never does.';
  }
}

function describeHitRate({ kind }: DriverSign): string {
  const { compiles, failures } = driverRecord.bySign[kind];
  return compiles > 0
    ? `nouveau failed in ${failures} of ${compiles} compiles with this sign.`
    : 'No measured compile had this sign.';
}

function describeRemedy(risk: DriverRisk<DriverSign>): string {
  const remedy = `To remove the risk, lower the demand ${describeSafeDemand(risk)}`;
  if (!risk.measured) return `${remedy}.`;
  const { compiles, failures } = driverRecord.withinBudget;
  return `${remedy}: nouveau failed in ${failures} of ${compiles} compiles that fit their registers and had no sign.`;
}

/** Alignment can make our own colouring struggle below the budget, so its signs give no figure. */
function describeSafeDemand({ signs, available }: DriverRisk<DriverSign>): string {
  const has = (kind: DriverSign['kind']): boolean => signs.some((sign) => sign.kind === kind);
  if (has('predicates')) return `until it and the spilled predicates fit in ${available}`;
  return has('wide-results')
    ? `to ${available}`
    : 'until no value has to be considered for a spill';
}
