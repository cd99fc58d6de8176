import PostalMime from 'postal-mime';
import { type Allowance, LIMITS, type Limit, overLimit } from '../limits.js';

/**
 * A node of postal-mime's tree. Its published result joins all HTML parts into one document, where
 * a comment left open in one part would hide the links of the next; hence the tree, and a pinned version.
 */
interface MimeNode {
  contentType: { parsed: { value: string; params: Record<string, string | undefined> } };
  contentDisposition: { parsed: { params: Record<string, string | undefined> } };
  childNodes: MimeNode[];
  content?: ArrayBuffer | null;
  getTextContent(): string;
}

export interface MimePart {
  type: string;
  fileName: string;
  bytes(): Buffer;
  /** Decoded by the part's transfer encoding and charset. */
  text(): string;
}

export interface MimeMessage {
  header(name: string): string | undefined;
  subject: string;
  /** The parts that hold content, in order. An attached message is one part. */
  parts: MimePart[];
}

const LIMITS_BY_CODE = new Map<unknown, Limit>([
  ['EMAXNESTINGDEPTH', 'mimeDepth'],
  ['EMAXPARTCOUNT', 'mimeParts'],
  ['EMAXHEADERSIZE', 'mailHeaderBytes'],
]);

export async function parseMime(bytes: Buffer, allowance: Allowance): Promise<MimeMessage> {
  allowance.spend('mailLines', countLines(bytes));
  const parser = new PostalMime({
    forceRfc822Attachments: true,
    maxNestingDepth: LIMITS.mimeDepth,
    maxPartCount: LIMITS.mimeParts,
    maxHeadersSize: LIMITS.mailHeaderBytes,
  });
  // This step joins the parts and converts between text and HTML, which nothing here reads.
  Object.assign(parser, { collectNode() {} });
  const { headers, subject = '' } = await parser.parse(bytes).catch((error: NodeJS.ErrnoException) => {
    const limit = LIMITS_BY_CODE.get(error.code);
    throw limit === undefined ? error : overLimit(limit);
  });
  return {
    header: (name) => headers.find(({ key }) => key === name)?.value,
    subject,
    parts: partsOf((parser as unknown as { root: MimeNode }).root, allowance),
  };
}

/** The parser's cost follows the lines, not the bytes. Counting stops past the limit. */
function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(0x0a); at >= 0 && count <= LIMITS.mailLines; at = bytes.indexOf(0x0a, at + 1))
    count++;
  return count;
}

function partsOf(node: MimeNode, allowance: Allowance): MimePart[] {
  if (node.childNodes.length > 0) return node.childNodes.flatMap((child) => partsOf(child, allowance));
  const { value, params } = node.contentType.parsed;
  return [
    {
      type: value,
      fileName: node.contentDisposition.parsed.params.filename ?? params.name ?? '',
      bytes: () => Buffer.from(node.content ?? new ArrayBuffer(0)),
      text() {
        allowance.spend('mailTextBytes', node.content?.byteLength ?? 0);
        return node.getTextContent();
      },
    },
  ];
}
