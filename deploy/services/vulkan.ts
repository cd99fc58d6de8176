import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { condaPrefix } from './programs.js';

/** The environment in which the `webgpu` engine runs on Mesa's software device. Debian 12's own Mesa is too old. */
export async function softwareVulkan(): Promise<Record<string, string>> {
  const drivers = join(await condaPrefix('mesa-lavapipe'), 'share', 'vulkan', 'icd.d');
  const [driver] = await readdir(drivers);
  return { VK_ICD_FILENAMES: join(drivers, driver) };
}
