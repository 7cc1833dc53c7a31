import type { Value } from '../schema/fields.js';
import { assignMessage, copyMessage, sameValue } from '../schema/values.js';
import type { ComponentChannel } from './channels.js';
import type { Entity } from './entity.js';

/** A value that the game has taken for writing in this frame. */
export interface OpenWrite {
  readonly channel: ComponentChannel;
  readonly entity: Entity;
  readonly value: Value;
  /** The bits of the systems that took it. */
  systems: number;
  group: number;
}

/** Otherwise the time for a frame's groups would be quadratic in their number. */
const maxRecentWrites = 512;

/**
 * Finds what each atomic group writes, by comparing values before and after. A component is sent once in a frame, so
 * two groups that write the same one are merged.
 */
export class WriteGroups {
  /** 0 outside a group. */
  open = 0;
  /** For each group, the earlier group that it was merged into, or itself. */
  #parents = [0];
  /** For each nested call: the watched values as they were when it began. */
  readonly #savepoints: Map<OpenWrite, Value>[] = [];
  /** The values that a group may change through a reference that the game has already taken. */
  readonly #takenOutside = new Set<OpenWrite>();
  readonly #takenInside = new Set<OpenWrite>();
  /** The latest copy of each. A copy is never changed. */
  readonly #copies = new Map<OpenWrite, Value>();

  get depth(): number {
    return this.#savepoints.length;
  }

  /** Call it whenever the game takes a value for writing. */
  watch(write: OpenWrite): void {
    if (this.open === 0) return void this.#takenOutside.add(write);
    this.#takenInside.delete(write);
    this.#takenInside.add(write);
    for (const before of this.#savepoints) if (!before.has(write)) before.set(write, this.#copy(write));
  }

  begin(): void {
    const before = new Map<OpenWrite, Value>();
    for (const write of [...this.#takenOutside, ...this.#takenInside]) before.set(write, this.#copy(write));
    if (this.#savepoints.push(before) === 1) this.#parents.push((this.open = this.#parents.length));
  }

  /** The values that differ from when the latest call began. */
  changed(): OpenWrite[] {
    return [...this.#savepoints.at(-1)!]
      .filter(([{ value }, before]) => !sameValue(value, before))
      .map(([write]) => write);
  }

  end(stands: boolean): void {
    const changed = this.changed();
    const before = this.#savepoints.pop()!;
    for (const write of changed) {
      const { structure } = write.channel.type;
      if (!stands) assignMessage(structure, write.value, copyMessage(structure, before.get(write)!));
      else if (this.depth === 0) this.#join(write);
    }
    if (this.depth !== 0) return;
    this.open = 0;
    for (const write of this.#takenInside) {
      if (this.#takenInside.size <= maxRecentWrites) break;
      this.#takenInside.delete(write);
    }
  }

  rootOf(group: number): number {
    const parents = this.#parents;
    while (parents[group] !== group) group = parents[group] = parents[parents[group]!]!;
    return group;
  }

  reset(): void {
    if (this.#takenOutside.size === 0 && this.#parents.length === 1) return;
    this.#parents = [0];
    for (const watched of [this.#takenOutside, this.#takenInside, this.#copies]) watched.clear();
  }

  #copy(write: OpenWrite): Value {
    let copy = this.#copies.get(write);
    if (!copy || !sameValue(write.value, copy))
      this.#copies.set(write, (copy = copyMessage(write.channel.type.structure, write.value)));
    return copy;
  }

  #join(write: OpenWrite): void {
    const other = this.rootOf((write.group ||= this.open));
    const own = this.rootOf(this.open);
    this.#parents[Math.max(own, other)] = Math.min(own, other);
  }
}
