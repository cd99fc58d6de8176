import { writeFile } from 'node:fs/promises';
import { buildDashboard } from './dashboard.js';

const file = new URL(import.meta.resolve('#package/deploy/grafana/urlsieve.json'));
await writeFile(file, `${JSON.stringify(buildDashboard(), null, 2)}\n`);
