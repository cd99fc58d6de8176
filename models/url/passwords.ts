export const MASK = '***';

const PASSWORD = /((?:\/\/|\\\/\\\/)[^\s"/\\?#:]*:)[^\s"/\\?#]+@/g;
/** The same, in a URL that is the value of another's parameter. */
const ENCODED_PASSWORD = /(%2F%2F(?:(?!%2F|%3F|%23|%3A)[^\s"/&])*%3A)(?:(?!%2F|%3F|%23)[^\s"/&])+%40/gi;

/** Masks the password of every `scheme://user:password@host` in a URL or in a whole record. */
export function maskPasswords(text: string): string {
  if (!text.includes('@') && !text.includes('%40')) return text;
  return text.replace(PASSWORD, `$1${MASK}@`).replace(ENCODED_PASSWORD, `$1${MASK}%40`);
}
