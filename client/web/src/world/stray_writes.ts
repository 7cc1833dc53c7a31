import type { Row } from '../replica/table.js';
import { assignMessage, sameValue } from '../schema/values.js';
import type { Binding } from './binding.js';
import type { Core } from './core.js';
import type { Projection } from './projection.js';

// Each frame checks about 64 small values that this client writes. Every so many frames check about 32 others.
const heldBudget = 1024;
const remoteBudget = 512;
const remotePeriod = 64;
const costOf = ({ columns, blobs }: Row): number =>
  blobs.reduce((cost, { length }) => cost + length / 4, 13 + columns.length);

/** Spreads an endless round of checks over frames. Each step of `round` yields its cost. */
class IncrementalScan {
  #steps: Iterator<number> | undefined;
  #credit = 0;

  constructor(
    readonly budget: number,
    readonly round: () => Iterator<number>,
  ) {}

  run(): void {
    for (this.#credit = Math.min(this.#credit + this.budget, this.budget); this.#credit > 0;) {
      const step = (this.#steps ??= this.round()).next();
      if (step.done) return void (this.#steps = undefined);
      this.#credit -= step.value;
    }
  }
}

/**
 * Finds values that the game has changed without `write()`, as through a cast or a reference from an earlier frame.
 * Comparing every value would take time in proportion to the world, so each frame compares only a few.
 */
export class StrayWrites {
  readonly #core: Core;
  readonly #projection: Projection;
  /** The components with which it has happened. Those of their values that this client writes are always compared. */
  readonly #polled = new Set<Binding>();
  readonly #reported = new Set<Binding>();
  readonly #held = new IncrementalScan(heldBudget, () => this.#checkHeldRows());
  readonly #remote = new IncrementalScan(remoteBudget, () => this.#checkRemoteRows());
  #frames = 0;

  constructor(core: Core, projection: Projection) {
    this.#core = core;
    this.#projection = projection;
  }

  /** Call it before collecting a frame's writes. */
  find(): void {
    if (++this.#frames % remotePeriod === 0) this.#remote.run();
    if (this.#projection.replica.heldRows.count === 0) return;
    for (const binding of this.#polled)
      for (const place of binding.table.heldRows.keys()) this.#checkHeld(binding, place);
    this.#held.run();
  }

  *#checkHeldRows(): Iterator<number> {
    for (const binding of this.#projection.bindings.values()) {
      for (const [place, { sent }] of binding.table.heldRows) {
        this.#checkHeld(binding, place);
        yield costOf(sent);
      }
    }
  }

  #checkHeld(binding: Binding, place: number): void {
    const { channel, table } = binding;
    const { record, sent } = table.heldRows.get(place)!;
    const value = binding.values[place]!;
    if (!channel.authority.has(record.index) || this.#core.outbox.writes.has(value)) return;
    try {
      const { columns, blobs } = binding.compare(value, sent);
      if (columns.size + blobs.size === 0) return;
    } catch {
      // Collecting the write undoes it, and says why.
    }
    this.#core.outbox.write(channel, this.#projection.entityOf(record));
    if (this.#polled.has(binding)) return;
    this.#polled.add(binding);
    this.#core.logger.error(
      `${channel.type.name} was changed without world.write() in that frame. The change is sent, but may be late`,
    );
  }

  *#checkRemoteRows(): Iterator<number> {
    for (const binding of this.#projection.bindings.values()) {
      const { table, channel } = binding;
      for (let place = 0; place < binding.values.length; place++) {
        const value = binding.values[place];
        const row = value && !table.heldRows.has(place) ? table.row(place) : undefined;
        const servers = row && binding.load(row);
        if (value && servers && !sameValue(value, servers)) {
          assignMessage(channel.type.structure, value, servers);
          if (!this.#reported.has(binding))
            this.#core.logger.error(
              `${channel.type.name} was changed without authority. It has the server's value again`,
            );
          this.#reported.add(binding);
        }
        yield row ? costOf(row) : 1;
      }
    }
  }
}
