/** The script of the pressure panel. It draws what the extension sends, in the theme's colours. */
import { LineChart, ScatterChart } from 'echarts/charts';
import {
  DataZoomInsideComponent,
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  MarkPointComponent,
  TooltipComponent,
} from 'echarts/components';
import { init, use } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import type { Palette } from '../../server/src/ide/views/chart-frame';
import { pressureChart } from '../../server/src/ide/views/pressure-chart';
import type { BudgetSweep, ChartData } from '../../server/src/lsp/extensions';
import type { FromChart, ToChart } from '../src/views/chart-messages';
import { sweepChart } from './sweep-chart';

use([
  LineChart,
  ScatterChart,
  CanvasRenderer,
  DataZoomInsideComponent,
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  MarkPointComponent,
  TooltipComponent,
]);

/** How far the wheel zooms in. */
const fewestLines = 4;

const host = acquireVsCodeApi();
const post = (message: FromChart): void => host.postMessage(message);
const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const views = { pressure: init(element('pressure')), sweep: init(element('sweep')) };
let chart: ChartData | null = null;
let shown = { file: '', identity: '' };
/** The last one stays under the loading mask, so that it is still there if the text goes stale. */
let sweep: BudgetSweep | null = null;
let isSweeping = false;

function themePalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string): string => style.getPropertyValue(`--vscode-${name}`);
  return {
    text: colour('foreground'),
    faint: colour('charts-lines'),
    background: colour('editor-background'),
    blue: colour('charts-blue'),
    green: colour('charts-green'),
    orange: colour('editorWarning-foreground'),
    purple: colour('charts-purple'),
    red: colour('charts-red'),
  };
}

function drawPressure(): void {
  element('title').textContent = chart
    ? `${[...new Set([shown.file, chart.figures.label])].join(': ')}, ${chart.figures.settings.target}: ${chart.figures.summary}`
    : 'No chart: there is no shader here that compiles.';
  element('pressure').dataset.peak = String(chart?.peak.demand ?? '');
  if (!chart) return views.pressure.clear();
  const option = pressureChart(chart, chart.figures.occupancyUnit, themePalette());
  // Replacing only the series keeps the user's zoom while they type.
  views.pressure.setOption(
    { ...option, dataZoom: { type: 'inside', filterMode: 'none', minValueSpan: fewestLines } },
    { replaceMerge: ['series'] },
  );
}

function drawSweep(): void {
  element('sweep').dataset.points = String(sweep?.points.length ?? 0);
  element('sweep').dataset.spillsEndAt = String(sweep?.spillsEndAt ?? '');
  const { text: textColor, background: maskColor, blue: color } = themePalette();
  if (sweep && chart) views.sweep.setOption(sweepChart(sweep, chart.budget, themePalette()), true);
  else views.sweep.clear();
  if (chart && isSweeping) {
    views.sweep.showLoading({ text: 'Compiling at other budgets', textColor, maskColor, color });
  } else views.sweep.hideLoading();
}

function markStale(isStale: boolean): void {
  element('stale').hidden = !isStale;
  document.body.classList.toggle('stale', isStale);
  isSweeping &&= !isStale;
}

function resetZoom(): void {
  views.pressure.clear();
  element('reset').hidden = true;
}

window.addEventListener('message', ({ data }: MessageEvent<ToChart>) => {
  markStale(data.kind === 'stale');
  if (data.kind === 'pressure') {
    if (data.identity !== shown.identity || !data.chart) {
      resetZoom();
      sweep = null;
    }
    [chart, shown] = [data.chart, data];
    drawPressure();
  } else if (data.kind === 'sweep') {
    isSweeping = data.sweep === null;
    sweep = data.sweep ?? sweep;
  }
  drawSweep();
});

views.pressure.on('datazoom', () => {
  const [{ start, end }] = views.pressure.getOption().dataZoom as { start: number; end: number }[];
  element('reset').hidden = start === 0 && end === 100;
});
element('reset').addEventListener('click', () => [resetZoom(), drawPressure()]);

// A click leads to the editor, so the chart must not take the focus. VS Code polls a panel's focus,
// and when it notices late, it makes the panel the active editor again.
element('pressure').addEventListener('mousedown', (event) => event.preventDefault());
views.pressure.getZr().on('click', ({ offsetX, offsetY }) => {
  if (!chart || !views.pressure.containPixel('grid', [offsetX, offsetY])) return;
  const wanted = views.pressure.convertFromPixel('grid', [offsetX, offsetY])[0] - 1;
  post({
    kind: 'go',
    line: chart.lines.reduce((best, line) =>
      Math.abs(line - wanted) < Math.abs(best - wanted) ? line : best,
    ),
  });
});

for (const view of Object.values(views)) {
  new ResizeObserver(() => view.resize()).observe(view.getDom());
}
// VS Code changes the theme by rewriting the variables on the root element.
new MutationObserver(() => [drawPressure(), drawSweep()]).observe(document.documentElement, {
  attributeFilter: ['style'],
});
post({ kind: 'ready' });
