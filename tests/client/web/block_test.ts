// The block decoder, against an encoder that follows docs/wire-rows.md with plain bigint arithmetic.
import { Changed } from '@mayfly/client';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Exact, schema } from './generated/game/game.mayfly.js';
import { forSeeds, type Random } from './support/random.js';
import { Script, varint } from './support/script.js';

const wrap = (value: bigint): bigint => BigInt.asIntN(64, value);

/** Takes any width, and makes an exception of each number that does not fit it. */
function encodeGroup(numbers: readonly bigint[], random: Random): number[] {
  let shift = 0;
  while (shift < 63 && numbers.every((number) => (number >> BigInt(shift)) % 2n === 0n) && random.below(16) !== 0)
    shift++;
  const width = Math.min(random.pick([0, 1, 3, 8, 9, 31, 32, 33, 64, random.below(65)]), 64 - shift);
  const values = numbers.map((number) => number >> BigInt(shift));
  const exceptions = values.flatMap((value, row) =>
    value === BigInt.asIntN(width, value) ? [] : [[row, ...varint((value << 1n) ^ (value >> 63n))]],
  );
  const planes = new Array<number>(Math.ceil((width * values.length) / 8)).fill(0);
  for (let plane = 0, bit = 0; plane < width; plane++) {
    for (const value of values) planes[bit >> 3]! |= Number((value >> BigInt(plane)) & 1n) << (bit++ & 7);
  }
  const header = varint(4 * width + (shift ? 2 : 0) + (exceptions.length ? 1 : 0));
  return [
    ...header,
    ...(shift ? [shift] : []),
    ...planes,
    ...(exceptions.length ? [exceptions.length, ...exceptions.flat()] : []),
  ];
}

test('any block gives exact 64-bit columns', () =>
  forSeeds(60, (random) => {
    const count = 1 + random.below(200);
    const rows = Array.from({ length: count }, () => ({
      column: random.signed(64),
      step: random.signed(1 + random.below(64)),
    }));
    const ones = rows.map(() => 1);
    const added = {
      places: [0, ...ones.slice(1)],
      entities: ones,
      columns: rows.flatMap(({ column }) => [0n, 0n, column]),
      steps: rows.flatMap(({ step }) => [0n, 0n, step]),
    };
    const script = Script.joined(
      'game',
      { addedEntities: ones, components: [{ component: Exact.id, added: [added] }] },
      { schema },
    );

    for (let tick = 0; tick < 6; tick++) {
      const places = rows.flatMap((_, place) => (random.below(4) === 0 ? [] : [place]));
      const block = varint(places.length);
      for (let first = 0; first < places.length; first += 64) {
        const batch = places.slice(first, first + 64);
        const isPredicted = random.below(2) === 0;
        const [bits, scale] = [1 + random.below(64), BigInt(random.pick([0, 0, 5, 32, 40]))];
        const numbers = batch.map(() => wrap(random.signed(bits) << scale));
        block.push(
          ...encodeGroup(
            batch.map((place, row) => BigInt(place - (places[first + row - 1] ?? -1) - 1)),
            random,
          ),
        );
        block.push(2 * 2 + (isPredicted ? 2 : 1), ...encodeGroup(numbers, random), 0);
        batch.forEach((place, index) => {
          const row = rows[place]!;
          row.step = wrap(numbers[index]! + (isPredicted ? row.step : 0n));
          row.column = wrap(row.column + row.step);
        });
      }
      script.tick({ components: [{ component: Exact.id, block: Uint8Array.from(block) }] });
      script.frame((world) => {
        const changed = [...world.query(Changed(Exact))].map(([{ id }]) => Number(id) - 1);
        assert.deepEqual(
          changed,
          places.filter((place) => rows[place]!.step !== 0n),
        );
        assert.deepEqual(
          [...world.query(Exact)].map(([, { large }]) => large),
          rows.map(({ column }) => column),
        );
      });
    }
  }));
