/** Numbers as digits in a buffer. Each function returns where its text ends. */

const ZERO = 48;
const EIGHT_DIGITS = 1e8;
/** The smallest float32 is near 1e-45, and nine digits are taken from it. */
const MOST_SHIFT = 54;
/** A float32 has 24 bits, so its product with this many more is exact in a double. */
const HEAD_BITS = 29;

/** Each power of ten as a short head and what that leaves. */
const POWERS = Array.from({ length: MOST_SHIFT + 1 }, (_, exponent) => {
  const power = 10n ** BigInt(exponent);
  const dropped = BigInt(Math.max(0, power.toString(2).length - HEAD_BITS));
  const head = (power >> dropped) << dropped;
  return { head: Number(head), rest: Number(power - head) };
});

/** Takes any finite number. Events hold times and scores, and those are written without making a string. */
export function writeNumber(bytes: Buffer, at: number, value: number): number {
  if (value > 0 && value < 1 && Math.fround(value) === value) return writeChance(bytes, at, value);
  if (!(value >= 0 && value < EIGHT_DIGITS * 1e7 && Math.floor(value) === value)) {
    return at + bytes.write(String(value), at, 'latin1');
  }
  if (value < EIGHT_DIGITS) return writeWhole(bytes, at, value | 0);
  const high = Math.floor(value / EIGHT_DIGITS) | 0;
  return writeDigits(bytes, writeWhole(bytes, at, high), (value - high * EIGHT_DIGITS) | 0, 8);
}

function writeWhole(bytes: Buffer, at: number, value: number): number {
  let count = 1;
  for (let limit = 10; limit <= value; limit *= 10) count++;
  return writeDigits(bytes, at, value, count);
}

function writeDigits(bytes: Buffer, at: number, value: number, count: number): number {
  for (let index = at + count - 1, left = value; index >= at; index--) {
    const tens = (left / 10) | 0;
    bytes[index] = ZERO + left - 10 * tens;
    left = tens;
  }
  return at + count;
}

/** Seventeen digits always read back as the same double, so there is no search for the fewest that do. */
function writeChance(bytes: Buffer, start: number, value: number): number {
  let shift = 9;
  while (value * POWERS[shift].head + value * POWERS[shift].rest < EIGHT_DIGITS) shift++;
  const exact = value * POWERS[shift].head;
  const whole = Math.floor(exact);
  const fraction = Math.floor((exact - whole + value * POWERS[shift].rest) * EIGHT_DIGITS + 0.5);
  const carry = Math.floor(fraction / EIGHT_DIGITS);

  // As in JavaScript's own numbers, an exponent takes the place of six leading zeros or more.
  const zeros = shift - 9;
  const isPlain = zeros < 6;
  const first = isPlain ? writeDigits(bytes, start, 0, 2 + zeros) : start + 1;
  let end = writeDigits(bytes, first, (whole + carry) | 0, 9);
  end = writeDigits(bytes, end, (fraction - carry * EIGHT_DIGITS) | 0, 8);
  while (bytes[end - 1] === ZERO) end--;
  if (!isPlain) bytes[start] = bytes[first];
  bytes[start + 1] = 0x2e;
  if (isPlain) return end;
  bytes[end] = 0x65;
  bytes[end + 1] = 0x2d;
  return writeWhole(bytes, end + 2, zeros + 1);
}
