/** Figures as Markdown, and their place in the docs. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { inPackage } from './programs.js';

export const RUNS = 3;

/** What one part of the benchmark found. */
export interface Findings {
  /** Markdown, by the name of the page's section that it fills. */
  sections: Record<string, string>;
  targets?: Target[];
  /** SVG, by file name. */
  charts?: Record<string, string>;
}

export interface Target {
  name: string;
  wanted: string;
  measured: string;
  holds: boolean;
}

export async function repeat<T>(measure: () => Promise<T>, runs = RUNS): Promise<T[]> {
  const results: T[] = [];
  while (results.length < runs) results.push(await measure());
  return results;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export function figure(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function percent(share: number): string {
  return `${Number((100 * share).toFixed(1))}%`;
}

/** The median, then the least and the greatest. */
export function spread(values: readonly number[]): string {
  return `${figure(median(values))} (${figure(Math.min(...values))}–${figure(Math.max(...values))})`;
}

export function table(heading: string[], rows: string[][]): string {
  return [heading, heading.map(() => '---'), ...rows].map(tableRow).join('\n');
}

function tableRow(cells: string[]): string {
  return `| ${cells.join(' | ')} |`;
}

export function conditions(...details: string[]): string {
  const machine = `${availableParallelism()} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}`;
  return `_${[machine, ...details].join(', ')}._`;
}

/** Prints the findings, and puts each section and each target's row in place of its last. */
export async function publish(findings: Findings, pageName = 'docs/performance.md'): Promise<void> {
  const { sections, targets = [], charts = {} } = findings;
  const path = inPackage(pageName);
  let page = await readFile(path, 'utf8');
  const replace = (start: string, end: string, text: string): void => {
    const from = page.indexOf(start) + start.length;
    if (from < start.length) throw new Error(`${path} has no "${start.trim()}"`);
    page = page.slice(0, from) + text + page.slice(page.indexOf(end, from));
    console.log(`${start.startsWith('|') ? start : ''}${text}`);
  };
  for (const [name, text] of Object.entries(sections)) {
    replace(`<!-- ${name} -->`, '<!-- end -->', `\n\n${text}\n\n`);
  }
  for (const { name, wanted, measured, holds } of targets) {
    replace(`| ${name} `, '\n', tableRow([wanted, measured, holds ? 'yes' : '**no**']));
  }
  await writeFile(path, page);
  await mkdir(inPackage('docs/images'), { recursive: true });
  for (const [name, svg] of Object.entries(charts)) {
    // Dark text on no background would vanish in a dark theme.
    await writeFile(inPackage(`docs/images/${name}`), svg.replace('<svg ', '<svg style="background:#fff" '));
  }
}
