import { type Figure, figuresOf } from './figures.js';
import type { Report } from './report.js';
import {
  classTables,
  describeRows,
  hasRows,
  percent,
  prevalenceTable,
  READING_GUIDE,
  sliceTables,
  sourceTable,
  type TextTable,
} from './tables.js';

const HEADLINE_RATE = 0.001;

const STYLE = `
  body { margin: 0; background: #f1f5f9; color: #0f172a; font: 15px/1.5 system-ui, sans-serif; }
  main { max-width: 1120px; margin: auto; padding: 32px 16px 64px; }
  h1 { margin: 0 0 4px; font-size: 28px; }
  h2 { margin: 40px 0 8px; font-size: 21px; }
  h3 { margin: 0; font-size: 16px; }
  p { margin: 2px 0 12px; color: #475569; overflow-wrap: anywhere; }
  .cards { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(var(--least, 100%), 100%), 1fr)); }
  .headlines { --least: 180px; margin-top: 20px; }
  .pairs { --least: 440px; }
  .card { margin: 0; padding: 18px 20px; background: #fff; border: 1px solid #e2e8f0; border-radius: 10px; break-inside: avoid; }
  .card p { font-size: 13.5px; }
  .headlines strong { font-size: 30px; }
  .headlines p { margin: 0; }
  .scroll { overflow-x: auto; }
  table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
  th, td { padding: 6px 10px; border-top: 1px solid #e2e8f0; font-weight: 400; text-align: right; white-space: nowrap; }
  thead th { border: 0; color: #475569; font-size: 13px; font-weight: 600; }
  th:first-child { padding-left: 0; text-align: left; }
  small { color: #64748b; }
  svg { width: 100%; }
`;

/** One page with no scripts, which loads nothing. */
export function htmlReport(report: Report): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>urlsieve evaluation: ${escaped(report.model.version)}</title>
<style>${STYLE}</style>
</head>
<body><main>
<h1>urlsieve evaluation</h1>
<p>Model ${escaped(report.model.version)} on ${escaped(report.files.join(', '))}. ${describeRows(report)}</p>
<div class="cards headlines">${headlines(report)}</div>
<h2>Plots</h2>
<div class="cards pairs">${figuresOf(report).map(figureCard).join('\n')}</div>
<h2>Detection</h2>
<p>${escaped(READING_GUIDE)}</p>
<div class="cards">${tableCards([...sliceTables(report), sourceTable(report), prevalenceTable(report)])}</div>
<h2>Classification</h2>
<div class="cards pairs">${tableCards(classTables(report))}</div>
</main></body>
</html>
`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function headlines({ slices: { all, distinctHosts } }: Report): string {
  const at = all.budgets.findIndex(({ rate }) => rate === HEADLINE_RATE);
  const caught = all.groups.flatMap(({ label, source, flagged }) =>
    source === null && !['bad', 'benign'].includes(label) && flagged[at]
      ? headline(flagged[at].value, `of ${label} URLs caught at 0.1% false positives`)
      : [],
  );
  const alarms = Object.entries({ URLs: all, hosts: distinctHosts }).flatMap(([noun, { groups }]) => {
    const benign = groups.find(({ label }) => label === 'benign');
    return benign ? headline(benign.malicious, `of benign ${noun} called malicious`) : [];
  });
  return [...caught, ...alarms].join('\n');
}

function headline(share: number, meaning: string): string {
  return `<div class="card"><strong>${percent(share)}</strong><p>${meaning}</p></div>`;
}

function figureCard({ title, caption, svg }: Figure): string {
  return `<figure class="card"><figcaption><h3>${title}</h3><p>${caption}</p></figcaption>${svg}</figure>`;
}

function tableCards(tables: TextTable[]): string {
  return tables.filter(hasRows).map(tableCard).join('\n');
}

function tableCard({ title, notes, rows: [header, ...rows] }: TextTable): string {
  const head = header.map((cell) => `<th scope="col">${escaped(cell)}</th>`).join('');
  const body = rows.map(([name, ...cells]) => {
    const figures = cells.map((cell) => `<td>${escaped(cell).replace(/\(.*\)$/, '<small>$&</small>')}</td>`);
    return `<tr><th scope="row">${escaped(name)}</th>${figures.join('')}</tr>`;
  });
  return `<section class="card"><h3>${escaped(title)}</h3><p>${escaped(notes.join(' '))}</p>
<div class="scroll" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${body.join('\n')}</tbody></table></div></section>`;
}
