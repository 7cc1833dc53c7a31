import { UsageError } from '../errors.js';
import type { World } from '../world/world.js';

export interface Frame {
  /** Counts frames from 0. While drawing, it is the number of the next frame. */
  readonly number: number;
  /** The frame's length in seconds. While drawing, the time since the last drawing. */
  readonly dt: number;
  /** The sum of `dt` over the earlier frames. */
  readonly time: number;
  /** While drawing: how far to blend from the state before the latest frame to the state after it. */
  readonly alpha: number;
  /** `beginFrame()` began it, so no drawing follows. */
  readonly inEngineLoop: boolean;
}

export type Hook = (world: World, frame: Frame) => void;

/** Game logic. In each frame every system's `preupdate` runs, then every `update`, then every `postupdate`. */
export interface System {
  /** Lower numbers run first, and ties run in the order added. The default is 0. */
  readonly priority?: number;
  /** Also runs the system in an engine's loop: `postupdate` in `endFrame()`, and the others in `beginFrame()`. */
  readonly runsInEngineLoop?: boolean;
  /** A disabled system misses the reactive components of the frames that it skips. */
  enabled?: boolean;
  /** Runs once, before the system's first frame. */
  initialize?(world: World): void;
  preupdate?(world: World, frame: Frame): void;
  update?(world: World, frame: Frame): void;
  postupdate?(world: World, frame: Frame): void;
  /** Runs once in each step, after its frames. There are no reactive components then. */
  draw?(world: World, frame: Frame): void;
  /** Runs when the system is removed, if `initialize` has had its turn. */
  teardown?(world: World): void;
  /** @internal Runs before any system's `draw`. */
  predraw?(world: World, frame: Frame): void;
  /** @internal Runs in place of a frame's hooks while the system is disabled. */
  skip?(world: World): void;
}

interface Entry {
  readonly system: System;
  readonly bit: number;
  isInitialized: boolean;
  isRemoved: boolean;
}

type HookName = 'preupdate' | 'update' | 'postupdate' | 'predraw' | 'draw';

/** The bits that a server tells apart, less the one for code outside systems. */
const systemBits = 27;

/** A client's systems, in running order. Adding, removing and disabling take effect from the next pass. */
export class Schedule {
  #entries: readonly Entry[] = [];
  #pass: readonly Entry[] = [];
  #addedCount = 0;
  #isRunning = false;
  #hasRemovals = false;

  constructor(readonly world: World) {}

  get systems(): System[] {
    return this.#entries.filter(({ isRemoved }) => !isRemoved).map(({ system }) => system);
  }

  add(system: System): void {
    if (typeof system !== 'object' || system === null) throw new UsageError('a system is a function or an object');
    if (this.systems.includes(system)) throw new UsageError('that system has already been added');
    const entry = { system, bit: 2 << (this.#addedCount++ % systemBits), isInitialized: false, isRemoved: false };
    const priorityOf = ({ system }: Entry): number => system.priority ?? 0;
    // Two infinities give NaN, which is a tie.
    this.#entries = [...this.#entries, entry].sort((left, right) => priorityOf(left) - priorityOf(right) || 0);
  }

  remove(system: System): void {
    const entry = this.#entries.find((each) => each.system === system && !each.isRemoved);
    if (!entry) throw new UsageError('that system has not been added to this client');
    entry.isRemoved = this.#hasRemovals = true;
    if (!this.#isRunning) this.#dropRemoved();
  }

  /** Chooses the systems that the next calls of `run()` run. */
  beginPass(kind: 'frame' | 'engine' | 'draw'): void {
    const entries = this.#entries;
    const pass: Entry[] = [];
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!;
      const { system } = entry;
      if (entry.isRemoved || (kind === 'engine' && !system.runsInEngineLoop)) continue;
      if (!entry.isInitialized) {
        entry.isInitialized = true;
        system.initialize?.(this.world);
      }
      if (system.enabled !== false) pass.push(entry);
      else if (kind !== 'draw') system.skip?.(this.world);
    }
    this.#pass = pass;
  }

  run(hooks: readonly HookName[], frame: Frame): void {
    const { world } = this;
    const pass = this.#pass;
    this.#isRunning = true;
    try {
      for (let hook = 0; hook < hooks.length; hook++) {
        for (let index = 0; index < pass.length; index++) {
          const { system, bit, isInitialized } = pass[index]!;
          world.core.systemBit = bit;
          if (isInitialized) system[hooks[hook]!]?.(world, frame);
        }
      }
    } finally {
      world.core.systemBit = 1;
      this.#isRunning = false;
      if (this.#hasRemovals) this.#dropRemoved();
    }
  }

  #dropRemoved(): void {
    for (let entry; (entry = this.#entries.find(({ isRemoved }) => isRemoved));) {
      const dropped = entry;
      const { isInitialized } = dropped;
      this.#entries = this.#entries.filter((each) => each !== dropped);
      // The rest of an engine's frame must skip it.
      dropped.isInitialized = false;
      if (isInitialized) dropped.system.teardown?.(this.world);
    }
    this.#hasRemovals = false;
  }
}
