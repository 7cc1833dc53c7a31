// HMAC-SHA256, for the proof of a resume. crypto.subtle is asynchronous, and absent from pages that are not secure.
// A library's version adds 2 KB to the gzipped bundle, which would pass its limit.
import { joinBytes } from '../protobuf/bytes.js';

const blockBytes = 64;

const primes: number[] = [];
for (let number = 2; primes.length < 64; number++)
  if (primes.every((prime) => number % prime !== 0)) primes.push(number);

/** FIPS 180-4's constants are the first 32 bits of the fractions of roots. A double has at least 17 bits more. */
const fractionOf = (root: number): number => (root * 2 ** 32) | 0;

const rotated = (word: number, bits: number): number => (word >>> bits) | (word << (32 - bits));

function sha256(message: Uint8Array): Uint8Array {
  const padded = new Uint8Array(Math.ceil((message.length + 9) / blockBytes) * blockBytes);
  const input = new DataView(padded.buffer);
  padded.set(message);
  padded[message.length] = 0x80;
  input.setUint32(padded.length - 4, 8 * message.length);

  let hash = primes.slice(0, 8).map((prime) => fractionOf(Math.sqrt(prime)));
  for (let block = 0; block < padded.length; block += blockBytes) {
    const words: number[] = [];
    let state = hash;
    primes.forEach((prime, round) => {
      const [early = 0, late = 0] = [words[round - 15], words[round - 2]];
      const mixed =
        (rotated(early, 7) ^ rotated(early, 18) ^ (early >>> 3)) +
        (rotated(late, 17) ^ rotated(late, 19) ^ (late >>> 10));
      words.push(round < 16 ? input.getInt32(block + 4 * round) : (words[round - 16]! + words[round - 7]! + mixed) | 0);
      const [a, b, c, d, e, f, g, h] = state as [number, number, number, number, number, number, number, number];
      const first =
        h +
        (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) +
        ((e & f) ^ (~e & g)) +
        fractionOf(Math.cbrt(prime)) +
        words[round]!;
      const second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      state = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
    });
    hash = hash.map((word, index) => (word + state[index]!) | 0);
  }
  return Uint8Array.from({ length: 32 }, (_, index) => hash[index >> 2]! >> (24 - 8 * (index % 4)));
}

export function hmacSha256(key: Uint8Array, message: Uint8Array): Uint8Array {
  const block = new Uint8Array(blockBytes);
  block.set(key.length > blockBytes ? sha256(key) : key);
  const hashAfter = (pad: number, bytes: Uint8Array): Uint8Array =>
    sha256(joinBytes([block.map((byte) => byte ^ pad), bytes]));
  return hashAfter(0x5c, hashAfter(0x36, message));
}
