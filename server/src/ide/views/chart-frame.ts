/** The legend, the axes and the colours, which the pressure chart and the budget sweep share. */
import type { EChartsCoreOption } from 'echarts/core';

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

interface Frame {
  readonly common: EChartsCoreOption;
  readonly axis: (name: string) => object;
  /** It spans the data, and names its value in the tooltip. */
  readonly xAxis: (name: string) => object;
}

export function frameOf(palette: Palette): Frame {
  const textStyle = { color: palette.text };
  const axis = (name: string): object => ({
    type: 'value',
    name,
    nameLocation: 'middle',
    nameGap: 30,
    minInterval: 1,
    nameTextStyle: textStyle,
    // The ends of a zoomed axis fall between lines.
    axisLabel: {
      ...textStyle,
      formatter: (value: number) => (Number.isInteger(value) ? String(value) : ''),
    },
    axisLine: { lineStyle: { color: palette.faint } },
    splitLine: { show: false },
  });
  const xAxis = (name: string): object => ({
    ...axis(name),
    min: 'dataMin',
    max: 'dataMax',
    axisPointer: { label: { formatter: ({ value }: { value: number }) => `${name} ${value}` } },
  });
  const common = {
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
  };
  return { common, axis, xAxis };
}
