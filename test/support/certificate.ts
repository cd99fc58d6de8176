import { join } from 'node:path';
import { scratchFolder } from '../../deploy/services/local-process.js';
import { findProgram, run } from '../../deploy/services/programs.js';

/** PEM files of a self-signed certificate for localhost, which is also its own authority. */
export async function makeCertificate(): Promise<{ cert: string; key: string }> {
  const folder = scratchFolder('certificate');
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  await run(await findProgram('openssl'), [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '2'],
    ...['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'],
    ...['-keyout', key, '-out', cert],
  ]);
  return { cert, key };
}
