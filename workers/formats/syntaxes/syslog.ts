const FRAME = /^(?:\d{1,7} )?<\d{1,3}>/;
/** RFC 5424: version, time, host, program, process, message id, structured data. */
const STRUCTURED =
  /^1 (-|\d{4}-\S+) \S+ \S+ \S+ \S+ (?:-|(?:\[(?:[^\]"]|"(?:[^"\\]|\\.){0,4096}"){1,4096}\])+)(?: \uFEFF?|$)/;
/** RFC 3164's time, with the year that some devices add. */
const BSD_TIME = /^[A-Z][a-z]{2} +\d\d? (?:\d{4} )?\d\d:\d\d:\d\d(?:\.\d+)?:? /;
/** As rsyslog writes to files, and as Zscaler's feeds begin. */
const ISO_TIME = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:?\d\d)?| [\d:]{8}(?=\t))/;
const HOST = /^[\w.:-]{1,255} +/;
/** Cisco's appliances put the severity after the tag. */
const TAG = /^[\w()./-]{1,64}(?:\[\d+\])?: +(?:Info: )?/;

export interface SyslogMessage {
  /** RFC 3164 does not say whether the first word is a host, so there may be two readings. */
  bodies: string[];
  time: string | undefined;
}

/** Takes off a syslog header, or returns null if the line has none. */
export function parseSyslog(line: string): SyslogMessage | null {
  const framed = line.replace(FRAME, '');
  const structured = STRUCTURED.exec(framed);
  if (structured !== null) return { bodies: [framed.slice(structured[0].length)], time: structured[1] };

  const time = ISO_TIME.exec(framed)?.[0];
  const timeLength = (time ?? BSD_TIME.exec(framed)?.[0] ?? '').length;
  if (timeLength === 0 && framed === line) return null;
  const rest = framed.slice(timeLength).trimStart();
  const afterHost = rest.replace(HOST, '');
  const tagged = [rest, afterHost].find((text) => TAG.test(text));
  if (tagged !== undefined) return { bodies: [tagged.replace(TAG, '')], time };
  return { bodies: afterHost === rest ? [rest] : [rest, afterHost], time };
}
