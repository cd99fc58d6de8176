import { type Browser, chromium } from 'playwright-core';
import { programOnPath } from '../../deploy/services/programs.js';

export const CHROMIUM = process.env.CHROMIUM ?? programOnPath('chromium') ?? programOnPath('google-chrome');

export function launchChromium(): Promise<Browser> {
  // No name resolves, so that neither the browser nor a page can reach another machine.
  const args = ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
