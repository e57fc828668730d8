/** Why the registers used differ from the peak demand. */
import { counted } from '../../base/wording';
import type { CompileResult, Gap } from '../../compile/result';
import { paragraph, type Passage, phrase, type Phrase, strong, table } from './prose';

const causes: readonly (readonly [keyof Gap, string])[] = [
  ['latencyHiding', 'reordering to hide latency'],
  ['spilled', 'spilled or remade'],
  ['tupleCopies', 'copies that put tuples together'],
  ['texturePadding', 'padding in texture operands'],
  ['alignment', 'alignment of tuples'],
  ['fixedOutputs', 'outputs in fixed registers'],
  ['colouring', 'lost in colouring'],
  ['spillRegisters', 'holding spilled predicates or scalars'],
  ['reserved', 'reserved by the target'],
  ['minimum', "up to the target's minimum"],
];

export function explainGap({ details, stats }: CompileResult): Passage[] {
  const gap = details?.gap;
  if (!gap || !stats) return [];
  const items = causes
    .filter(([cause]) => gap[cause] !== 0)
    .map(([cause, words]): Phrase[] => {
      const amount = cause === 'spilled' ? -gap[cause] : gap[cause];
      return [[amount > 0 ? `+${amount}` : String(amount)], [words]];
    });
  const isSpent = gap.latencyHiding > 0 && gap.spilled === 0;
  const title = strong(
    `${counted(stats.gpr, 'register')} for a demand of ${stats.demand}` +
      (isSpent ? `, ${gap.latencyHiding} of them spent on hiding latency` : ''),
  );
  if (items.length === 0) return [paragraph(phrase`${title}: none is lost.`)];
  return [
    paragraph(phrase`${title}. The total is exact; its division among causes is an attribution.`),
    table(
      ['Registers', 'Cause'],
      [
        [[String(stats.demand)], ['peak demand']],
        ...items,
        [[`= ${stats.gpr}`], ['registers used']],
      ],
    ),
  ];
}
