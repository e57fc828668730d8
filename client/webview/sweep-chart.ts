/** Spills and occupancy against the budget. */
import type { EChartsCoreOption } from 'echarts/core';
import { frameOf, type Palette } from '../../server/src/ide/views/chart-frame';
import type { BudgetSweep } from '../../server/src/lsp/extensions';

export function sweepChart(
  { points, occupancyUnit, spillsEndAt }: BudgetSweep,
  budget: number,
  palette: Palette,
): EChartsCoreOption {
  const { common, axis, xAxis } = frameOf(palette);
  const compiled = points.flatMap(({ budget, stats }) => (stats ? { budget, ...stats } : []));
  const failed = points.filter(({ stats }) => !stats).map((point) => [point.budget, 0]);
  const current = {
    xAxis: budget,
    lineStyle: { color: palette.red, type: 'solid' },
    label: { formatter: 'now', color: palette.red },
  };
  const endOfSpills = {
    xAxis: spillsEndAt,
    lineStyle: { color: palette.orange, type: 'dashed' },
    label: {
      formatter: `no spills at ${spillsEndAt}`,
      color: palette.orange,
      position: 'insideEndTop',
    },
  };
  return {
    ...common,
    xAxis: xAxis('budget'),
    yAxis: [{ ...axis('spills + fills'), nameGap: 38 }, axis(occupancyUnit)],
    series: [
      {
        name: 'spills + fills',
        type: 'line',
        color: palette.orange,
        data: compiled.map((point) => [point.budget, point.spills + point.fills]),
        markLine: {
          silent: true,
          symbol: 'none',
          data: spillsEndAt ? [current, endOfSpills] : [current],
        },
      },
      {
        name: occupancyUnit,
        type: 'line',
        step: 'start',
        yAxisIndex: 1,
        color: palette.green,
        data: compiled.map((point) => [point.budget, point.warps]),
      },
      ...(failed.length > 0
        ? [{ name: 'fails', type: 'scatter', symbol: 'diamond', color: palette.red, data: failed }]
        : []),
    ],
  };
}
