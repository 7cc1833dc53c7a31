import { worldTooLarge } from '../schema/decode.js';

/** An estimate of the memory that one connection's world takes. */
export class MemoryBudget {
  used = 0;

  constructor(readonly limit: number) {}

  get left(): number {
    return this.limit - this.used;
  }

  /** Call it before allocating, or with a negative count after freeing. Throws at the limit. */
  take(bytes: number): void {
    if ((this.used += bytes) > this.limit && bytes > 0) throw worldTooLarge();
  }
}
