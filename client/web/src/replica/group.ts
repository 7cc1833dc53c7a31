import { check } from '../errors.js';
import type { Reader } from '../protobuf/reader.js';

export const batchSize = 64;

/** The halves of the numbers that readGroup() has read. */
export const lows = new Int32Array(batchSize);
export const highs = new Int32Array(batchSize);

/** One byte of each number. */
const laneWords = new Int32Array(batchSize / 4);
const lanes = new Uint8Array(laneWords.buffer);
/** A copy of the planes, with room to read past their end. */
const planes = new Uint8Array((batchSize * 64) / 8 + 16);

/** Fills `lanes` from up to eight planes, four numbers at a time. */
function transpose(firstPlane: number, planeCount: number, count: number): void {
  const words = (count + 3) >> 2;
  for (let word = 0; word < words; word++) {
    let bits = 0;
    for (let plane = 0, at = firstPlane * count + 4 * word; plane < planeCount; plane++, at += count) {
      const nibble = ((planes[at >> 3]! | (planes[(at >> 3) + 1]! << 8)) >> (at & 7)) & 15;
      // The product has bit n of the nibble in the lowest bit of byte n.
      bits |= (Math.imul(nibble, 0x204081) & 0x1010101) << plane;
    }
    laneWords[word] = bits;
  }
}

/** Gathers up to 32 planes into sign-extended words. */
function gather(words: Int32Array, firstPlane: number, width: number, count: number): void {
  const spare = 32 - width;
  for (let plane = 0; plane < width; plane += 8) {
    transpose(firstPlane + plane, Math.min(width - plane, 8), count);
    const extension = plane + 8 >= width ? spare : 0;
    for (let row = 0; row < count; row++) {
      const bits = (plane === 0 ? 0 : words[row]!) | (lanes[row]! << plane);
      words[row] = (bits << extension) >> extension;
    }
  }
}

/** Reads `count` signed 64-bit numbers into `lows` and `highs`. docs/wire-rows.md describes the coding. */
export function readGroup(reader: Reader, count: number): void {
  const header = reader.count();
  check(header < 4 * 65);
  const width = header >> 2;
  const shift = (header & 2) !== 0 ? reader.count() : 0;
  check(shift < 64 && shift + width <= 64);

  const size = (width * count + 7) >> 3;
  const { bytes } = reader;
  for (let index = 0, from = reader.advance(size); index < size; index++) planes[index] = bytes[from + index]!;
  if (width === 0) lows.fill(0);
  gather(lows, 0, Math.min(width, 32), count);
  if (width > 32) gather(highs, 32, width - 32, count);
  else for (let row = 0; row < count; row++) highs[row] = lows[row]! >> 31;

  const exceptions = (header & 1) !== 0 ? reader.count() : 0;
  check(exceptions <= count);
  for (let exception = 0; exception < exceptions; exception++) {
    const row = reader.count();
    check(row < count);
    reader.varint();
    reader.unzigzag();
    lows[row] = reader.low;
    highs[row] = reader.high;
  }

  for (let row = 0; shift !== 0 && row < count; row++) {
    const low = lows[row]!;
    highs[row] = shift < 32 ? (highs[row]! << shift) | (low >>> (32 - shift)) : low << (shift - 32);
    lows[row] = shift < 32 ? low << shift : 0;
  }
}
