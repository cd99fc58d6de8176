import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalProcess } from '../../deploy/services/local-process.js';

/** Debian's Squid on loopback. It finds three made-up hosts on this machine, and no other. */
export function startSquid(dir: string, port: number, settings: string): LocalProcess {
  // Started as root, Squid becomes another user.
  chmodSync(dir, 0o777);
  writeFileSync(join(dir, 'hosts'), '127.0.0.1 fine.example dodgy.example evil.example\n');
  const config = `http_port 127.0.0.1:${port}
visible_hostname proxy.example
hosts_file ${dir}/hosts
dns_nameservers 127.0.0.1
pinger_enable off
shutdown_lifetime 0 seconds
cache deny all
pid_filename none
netdb_filename none
cache_log ${dir}/cache.log
${settings}
http_access allow all
`;
  writeFileSync(join(dir, 'squid.conf'), config);
  return new LocalProcess('/usr/sbin/squid', ['-N', '-n', `test${port}`, '-f', join(dir, 'squid.conf')]);
}
