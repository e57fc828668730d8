/** The pressure chart as an ECharts option, which the webview and `--chart` both draw. */
import type { EChartsCoreOption } from 'echarts/core';
import type { PressureSeries } from './chart';

export interface Palette {
  readonly text: string;
  readonly faint: string;
  readonly background: string;
  readonly blue: string;
  readonly green: string;
  readonly orange: string;
  readonly purple: string;
  readonly red: string;
}

/** Lines and marks further above the peak than this would squash the curve, so they are left out. */
const headroom = 1.6;

/** The legend, the axes and the frame, which the budget sweep shares. */
export function frameOf(palette: Palette): {
  common: EChartsCoreOption;
  axis: (name: string) => object;
} {
  const textStyle = { color: palette.text };
  return {
    common: {
      animation: false,
      backgroundColor: palette.background,
      legend: { top: 0, textStyle, itemWidth: 14, itemHeight: 9 },
      grid: { left: 52, right: 84, top: 44, bottom: 44 },
      // Drawn on the canvas rather than as HTML, so that names from the file stay text.
      tooltip: {
        trigger: 'axis',
        renderMode: 'richText',
        confine: true,
        backgroundColor: palette.background,
        textStyle,
      },
    },
    axis: (name) => ({
      type: 'value',
      name,
      nameLocation: 'middle',
      nameGap: 30,
      minInterval: 1,
      nameTextStyle: textStyle,
      axisLabel: { ...textStyle, formatter: String },
      axisLine: { lineStyle: { color: palette.faint } },
      splitLine: { show: false },
    }),
  };
}

/** Lines count from 1 on the axis. */
export function pressureChart(
  series: PressureSeries,
  occupancyUnit: string,
  palette: Palette,
): EChartsCoreOption {
  const { lines, demand, scalarDemand, peak, budget } = series;
  const { common, axis } = frameOf(palette);
  const nextStep =
    series.occupancySteps.find(({ registers }) => registers >= peak.demand)?.registers ?? budget;
  const reach = Math.max(peak.demand * headroom, Math.min(nextStep, 4 * peak.demand));
  const levels = levelsOf(series, occupancyUnit, palette).filter(({ yAxis }) => yAxis <= reach);
  const top = [...(scalarDemand ?? []), ...levels.map(({ yAxis }) => yAxis)].reduce(
    (most, value) => Math.max(most, value),
    peak.demand,
  );

  const curve = (name: string, values: number[], color: string): object => ({
    name,
    type: 'line',
    step: 'middle',
    showSymbol: false,
    color,
    lineStyle: { width: 1.5 },
    data: lines.map((line, at) => [line + 1, values[at]]),
  });
  const demandAt = new Map(lines.map((line, at) => [line, demand[at]]));
  const marks = (
    name: string,
    sites: PressureSeries['stores'],
    color: string,
    symbolRotate: number,
  ): object[] =>
    sites.length === 0
      ? []
      : [
          {
            name,
            type: 'scatter',
            symbol: 'triangle',
            symbolSize: sites.length > 50 ? 5 : 10,
            symbolRotate,
            color,
            data: sites.map(({ line, value }) => [line + 1, demandAt.get(line) ?? 0, value]),
            encode: { tooltip: 2 },
          },
        ];
  const loops = series.loops.map(({ firstLine, lastLine, depth }) => [
    { xAxis: firstLine + 1, name: depth === 1 ? 'loop' : '' },
    { xAxis: lastLine + 1 },
  ]);
  return {
    ...common,
    xAxis: {
      ...axis('line'),
      min: 'dataMin',
      max: 'dataMax',
      axisPointer: { label: { formatter: ({ value }: { value: number }) => `line ${value}` } },
    },
    yAxis: { ...axis('registers'), min: 0, max: Math.ceil((top * 1.08 + 1) / 4) * 4 },
    series: [
      {
        ...curve('demand', demand, palette.blue),
        areaStyle: { opacity: 0.12 },
        markLine: { silent: true, symbol: 'none', data: levels },
        markArea: {
          silent: true,
          itemStyle: { color: palette.faint, opacity: 0.14 },
          label: { color: palette.text, position: 'insideTop', opacity: 1 },
          data: loops,
        },
        markPoint: {
          silent: true,
          symbol: 'circle',
          symbolSize: 8,
          itemStyle: { color: palette.purple },
          label: { position: 'top', color: palette.text, formatter: `peak ${peak.demand}` },
          data: [{ coord: [peak.line + 1, peak.demand] }],
        },
      },
      ...(scalarDemand ? [curve('scalar demand', scalarDemand, palette.purple)] : []),
      ...marks('spill', series.stores, palette.orange, 180),
      ...marks('reload', series.reloads, palette.green, 0),
    ],
  };
}

function levelsOf(
  { budget, occupancySteps }: PressureSeries,
  occupancyUnit: string,
  palette: Palette,
): { yAxis: number }[] {
  const level = (
    yAxis: number,
    text: string,
    color: string,
    type: string,
  ): { yAxis: number; lineStyle: object; label: object } => ({
    yAxis,
    lineStyle: { color, type },
    label: { formatter: text, color: type === 'solid' ? color : palette.text },
  });
  const steps = occupancySteps.filter(({ registers }) => registers < budget);
  return [
    ...steps.map(({ registers, warps }) =>
      level(registers, `${registers}: ${warps} ${occupancyUnit}`, palette.faint, 'dashed'),
    ),
    level(budget, `budget ${budget}`, palette.red, 'solid'),
  ];
}
