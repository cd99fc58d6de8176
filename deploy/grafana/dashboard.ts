import {
  ReduceDataOptionsBuilder,
  StackingConfigBuilder,
  StackingMode,
  VizLegendOptionsBuilder,
} from '@grafana/grafana-foundation-sdk/common';
import {
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  RowBuilder,
  ThresholdsConfigBuilder,
  ThresholdsMode,
  VariableRefresh,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as TimeseriesBuilder } from '@grafana/grafana-foundation-sdk/timeseries';
import { type PanelPlan, ROWS } from './panels.js';

const DATASOURCE = { type: 'prometheus', uid: '$datasource' };
const THIRD_OF_WIDTH = 8;

export function buildDashboard(): Dashboard {
  const jobs = new QueryVariableBuilder('job')
    .label('Job')
    .datasource(DATASOURCE)
    .query('label_values(urlsieve_model_info, job)')
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .multi(true)
    .includeAll(true)
    .current({ text: 'All', value: '$__all' });
  const dashboard = new DashboardBuilder('urlsieve')
    .uid('urlsieve')
    .refresh('30s')
    .time({ from: 'now-1h', to: 'now' })
    .tooltip(DashboardCursorSync.Crosshair)
    .withVariable(new DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'))
    .withVariable(jobs);
  let id = 0;
  for (const [title, plans] of Object.entries(ROWS)) {
    dashboard.withRow(new RowBuilder(title).id(++id));
    for (const plan of plans) dashboard.withPanel(panelOf(plan).id(++id));
  }
  return dashboard.build();
}

function panelOf({
  title,
  description,
  unit,
  queries,
  limits,
  isStacked,
}: PanelPlan): StatBuilder | TimeseriesBuilder {
  const targets = Object.entries(queries).map(([legend, expression], index) =>
    new DataqueryBuilder().refId('ABCDEFGH'[index]).expr(expression).legendFormat(legend),
  );
  const panel = limits ? figure(limits) : graph(isStacked ? StackingMode.Normal : StackingMode.None);
  return panel
    .title(title)
    .description(description)
    .unit(unit)
    .min(0)
    .span(THIRD_OF_WIDTH)
    .datasource(DATASOURCE)
    .targets(targets);
}

function figure([warning, critical]: [number, number]): StatBuilder {
  const steps = [
    { color: 'green', value: null },
    { color: 'orange', value: warning },
    { color: 'red', value: critical },
  ];
  return new StatBuilder()
    .height(4)
    .reduceOptions(new ReduceDataOptionsBuilder().calcs(['lastNotNull']))
    .thresholds(new ThresholdsConfigBuilder().mode(ThresholdsMode.Absolute).steps(steps));
}

function graph(stacking: StackingMode): TimeseriesBuilder {
  return new TimeseriesBuilder()
    .height(8)
    .fillOpacity(12)
    .legend(new VizLegendOptionsBuilder().showLegend(true))
    .stacking(new StackingConfigBuilder().mode(stacking));
}
