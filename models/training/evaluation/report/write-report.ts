import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { htmlReport } from './html-report.js';
import type { Report } from './report.js';

/** Returns the paths of the files that it wrote. */
export async function writeReport(dir: string, report: Report): Promise<string[]> {
  const [page, figures] = [join(dir, 'report.html'), join(dir, 'report.json')];
  await mkdir(dir, { recursive: true });
  await writeFile(figures, `${JSON.stringify(report, null, 2)}\n`);
  await writeFile(page, htmlReport(report));
  return [page, figures];
}
