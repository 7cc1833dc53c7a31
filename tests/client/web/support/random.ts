/** Seeded numbers. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1) | 0;
  }

  /** From 0 up to, and not including, `count`. */
  below(count: number): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
    bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * count);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  list<T>(most: number, make: () => T): T[] {
    return Array.from({ length: this.below(most + 1) }, make);
  }

  /** A signed number of up to this many bits. */
  signed(bits: number): bigint {
    return BigInt.asIntN(bits, (BigInt(this.below(2 ** 32)) << 32n) | BigInt(this.below(2 ** 32)));
  }
}

/** Runs `check` for each seed from 1 to `count`, or for MAYFLY_SEEDS from MAYFLY_SEED. A failure names its seed. */
export async function forSeeds(count: number, check: (random: Random) => void | Promise<void>): Promise<void> {
  const first = Number(process.env.MAYFLY_SEED ?? 1);
  const end = first + Number(process.env.MAYFLY_SEEDS ?? (process.env.MAYFLY_SEED ? 1 : count));
  for (let seed = first; seed < end; seed++) {
    try {
      await check(new Random(seed));
    } catch (cause) {
      throw new Error(`failed with MAYFLY_SEED=${seed}`, { cause });
    }
  }
}
