/** Made-up traffic for the demo. The lures are invented, and nothing opens any of these addresses. */

const EVERYDAY = [
  'https://en.wikipedia.org/wiki/Message_queue?oldid=#',
  'https://github.com/apache/kafka/pull/#',
  'https://www.bbc.co.uk/news/technology-#',
  'https://stackoverflow.com/questions/#/how-do-i-commit-an-offset',
  'https://cdn.jsdelivr.net/npm/chart.js@4/dist/chart.umd.min.js',
  'https://fonts.googleapis.com/css2?family=Inter:wght@400;700&display=swap',
  'https://login.microsoftonline.com/common/oauth2/v2.0/authorize',
];

const LURES = [
  'http://paypal-account-verify-#.top/secure/signin.php',
  'http://203.0.113.77:4#/bins/mirai.arm7',
  'https://metamask-wallet-restore-#.pages.dev/connect',
];

const USERS = ['ada', 'grace', 'linus', 'margaret'];

function squidLine(url: string, user: number): string {
  const request = `192.0.2.${10 + user} TCP_MISS/200 5120 GET ${url} ${USERS[user]}`;
  return `${(Date.now() / 1000).toFixed(3)}     84 ${request} HIER_DIRECT/198.51.100.1 text/html`;
}

function urlEvent(url: string, user: number): string {
  return JSON.stringify({
    url,
    event_time: Date.now(),
    client_ip: `192.0.2.${10 + user}`,
    user: USERS[user],
  });
}

function mail(url: string, user: number): string {
  const headers = [
    'From: notices@example.net',
    `To: ${USERS[user]}@example.org`,
    'Subject: Please take a look',
    `Message-ID: <${crypto.randomUUID()}@example.net>`,
    'Content-Type: text/html',
  ];
  return `${headers.join('\r\n')}\r\n\r\n<p><a href="${url}">Open</a></p>\r\n`;
}

const fill = (pattern: string, number: number): string => pattern.replace('#', `${1000 + number}`);
const below = (limit: number): number => Math.floor(Math.random() * limit);

/** Each URL once, in the three formats by turns. */
export function showcase(): string[] {
  const writers = [squidLine, urlEvent, mail];
  return [...EVERYDAY, ...LURES].map((pattern, index) =>
    writers[index % writers.length](fill(pattern, index), index % USERS.length),
  );
}

/** Proxy records in which pages repeat, and one in 500 is a lure. */
export function traffic(count: number): string[] {
  return Array.from({ length: count }, () => {
    const patterns = below(500) === 0 ? LURES : EVERYDAY;
    return squidLine(fill(patterns[below(patterns.length)], below(9000)), below(USERS.length));
  });
}
