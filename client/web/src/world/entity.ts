import type { EntityRecord } from '../replica/table.js';

/** A handle to an entity of one world. Compare handles with `===`, and use them as keys. */
export class Entity {
  /** @internal 0 once the entity has been destroyed. */
  index: number;
  /** @internal Undefined for a local entity. */
  record: EntityRecord | undefined = undefined;
  /** @internal */
  isAlive = true;

  /** @internal */
  constructor(index: number) {
    this.index = index;
  }

  /** Names the entity on every peer. It is 0 for a local entity. */
  get id(): bigint {
    return BigInt(this.record?.id ?? 0);
  }

  /** False once the entity has been removed. Its values stay readable for the frame that reports the removal. */
  get alive(): boolean {
    return this.isAlive;
  }

  toString(): string {
    return this.record ? `entity ${this.record.id}` : 'a local entity';
  }
}
