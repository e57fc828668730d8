/** The pressure chart as an ECharts option, which the webview and `--chart` both draw. */
import type { EChartsCoreOption } from 'echarts/core';
import type { PressureSeries } from './chart';
import { frameOf, type Palette } from './chart-frame';

/** Lines and marks further above the peak than this would squash the curve, so they are left out. */
const headroom = 1.6;

/** Lines count from 1 on the axis. */
export function pressureChart(
  series: PressureSeries,
  occupancyUnit: string,
  palette: Palette,
): EChartsCoreOption {
  const { demand, scalarDemand, peak } = series;
  const { common, axis, xAxis } = frameOf(palette);
  const levels = levelsOf(series, occupancyUnit, palette);
  const top = [...(scalarDemand ?? []), ...levels.map(({ yAxis }) => yAxis)].reduce(
    (most, value) => Math.max(most, value),
    peak.demand,
  );
  return {
    ...common,
    xAxis: xAxis('line'),
    yAxis: { ...axis('registers'), min: 0, max: Math.ceil((top * 1.08 + 1) / 4) * 4 },
    series: [
      {
        ...curve(series, 'demand', demand, palette.blue),
        areaStyle: { opacity: 0.12 },
        markLine: { silent: true, symbol: 'none', data: levels },
        markArea: loopBands(series, palette),
        markPoint: peakPoint(series, palette),
      },
      ...(scalarDemand ? [curve(series, 'scalar demand', scalarDemand, palette.purple)] : []),
      ...spillTriangles(series, palette),
    ],
  };
}

function curve({ lines }: PressureSeries, name: string, values: number[], color: string): object {
  return {
    name,
    type: 'line',
    step: 'middle',
    showSymbol: false,
    color,
    lineStyle: { width: 1.5 },
    data: lines.map((line, at) => [line + 1, values[at]]),
  };
}

function loopBands({ loops }: PressureSeries, palette: Palette): object {
  return {
    silent: true,
    itemStyle: { color: palette.faint, opacity: 0.14 },
    label: { color: palette.text, position: 'insideTop', opacity: 1 },
    data: loops.map(({ firstLine, lastLine, depth }) => [
      { xAxis: firstLine + 1, name: depth === 1 ? 'loop' : '' },
      { xAxis: lastLine + 1 },
    ]),
  };
}

function peakPoint({ peak }: PressureSeries, palette: Palette): object {
  return {
    silent: true,
    symbol: 'circle',
    symbolSize: 8,
    itemStyle: { color: palette.purple },
    label: { position: 'top', color: palette.text, formatter: `peak ${peak.demand}` },
    data: [{ coord: [peak.line + 1, peak.demand] }],
  };
}

function spillTriangles(
  { lines, demand, stores, reloads }: PressureSeries,
  palette: Palette,
): object[] {
  const demandAt = new Map(lines.map((line, at) => [line, demand[at]]));
  const kinds = [
    { name: 'spill', sites: stores, color: palette.orange, symbolRotate: 180 },
    { name: 'reload', sites: reloads, color: palette.green, symbolRotate: 0 },
  ];
  return kinds
    .filter(({ sites }) => sites.length > 0)
    .map(({ sites, ...look }) => ({
      ...look,
      type: 'scatter',
      symbol: 'triangle',
      symbolSize: sites.length > 50 ? 5 : 10,
      data: sites.map(({ line, value }) => [line + 1, demandAt.get(line) ?? 0, value]),
      encode: { tooltip: 2 },
    }));
}

interface Level {
  readonly yAxis: number;
  readonly lineStyle: object;
  readonly label: object;
}

/** The occupancy steps and the budget, as far as they are near the curve. */
function levelsOf(
  { budget, occupancySteps, peak }: PressureSeries,
  occupancyUnit: string,
  palette: Palette,
): Level[] {
  const steps = occupancySteps
    .filter(({ registers }) => registers < budget)
    .map(({ registers, warps }) => ({
      yAxis: registers,
      lineStyle: { color: palette.faint, type: 'dashed' },
      label: { formatter: `${registers}: ${warps} ${occupancyUnit}`, color: palette.text },
    }));
  const limit = {
    yAxis: budget,
    lineStyle: { color: palette.red, type: 'solid' },
    label: { formatter: `budget ${budget}`, color: palette.red },
  };
  const nextStep =
    occupancySteps.find(({ registers }) => registers >= peak.demand)?.registers ?? budget;
  const reach = Math.max(peak.demand * headroom, Math.min(nextStep, 4 * peak.demand));
  return [...steps, limit].filter(({ yAxis }) => yAxis <= reach);
}
