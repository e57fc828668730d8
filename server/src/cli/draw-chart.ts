/** Draws the pressure chart as SVG. It is a bundle of its own, since the library is large. */
import { LineChart, ScatterChart } from 'echarts/charts';
import {
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  MarkPointComponent,
  TitleComponent,
} from 'echarts/components';
import { init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { counted } from '../base/wording';
import type { CompileResult } from '../compile/result';
import type { PressureSeries } from '../ide/views/chart';
import { pressureChart } from '../ide/views/pressure-chart';
import { printable } from './terminal';

const palette = {
  text: '#24292f',
  faint: '#8c959f',
  background: '#ffffff',
  blue: '#0969da',
  green: '#1a7f37',
  orange: '#bc4c00',
  purple: '#8250df',
  red: '#cf222e',
};

export function drawChart(
  series: PressureSeries,
  { name, stage, target, status, stats, occupancyUnit }: CompileResult,
): string {
  use([
    LineChart,
    ScatterChart,
    SVGRenderer,
    GridComponent,
    LegendComponent,
    MarkAreaComponent,
    MarkLineComponent,
    MarkPointComponent,
    TitleComponent,
  ]);
  const outcome = stats
    ? `${counted(stats.gpr, 'register')}${status === 'approximate' ? ' (approximate)' : ''}`
    : 'allocation failed';
  const title = {
    text: printable(`${name || stage} on ${target}: ${outcome}`),
    left: 8,
    top: 4,
    textStyle: { color: palette.text, fontSize: 14, width: 640, overflow: 'truncate' },
  };
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: 960, height: 420 });
  const option = pressureChart(series, occupancyUnit, palette);
  // The library complains of even the key, since a picture is drawn without that component.
  delete option.tooltip;
  chart.setOption({ ...option, title, legend: { top: 6, right: 8 } });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return svg;
}
