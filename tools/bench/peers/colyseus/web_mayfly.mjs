// Mayfly's side of web.mjs. What is timed is all that follows a message's arrival: a whole step, in which a system
// reads each changed position.
import assert from 'node:assert/strict';
import { Changed, Client, ComponentAdded, Position, ReceivedUpdates, webSocketNetwork } from '@mayfly/client';
import { WARMUP_TICKS, World } from './workload.mjs';

class Watcher {
  sums = new Float64Array(1);
  messages = [];
  frames = 0;
  updates = 0;
  ms = 0;
  isStarted = false;
  #changed = 0;

  constructor(options, readsLists) {
    this.client = new Client({ ...options, loop: { stepType: 'Variable' } });
    const { world } = this.client;
    const added = world.query(ComponentAdded(Position), Position);
    const updated = world.query(ReceivedUpdates(Position), Position);
    const changed = world.query(Changed(Position));
    const read = (x, z) => {
      this.sums[0] += x + z;
      this.#changed++;
    };
    const readAdded = (_, isAdded, { x, z }) => read(x, z);
    const readChanged = (_, { x, z }) => read(x, z);
    this.client.addSystem(() => {
      if (this.isStarted) added.each(readAdded);
      if (!readsLists) return changed.each(readChanged);
      for (const [, updates, { x, z }] of updated)
        for (const { changes } of updates) read(changes.x ?? x, changes.z ?? z);
    });
  }

  start() {
    this.client.step();
    this.isStarted = true;
  }

  handle(events, bytes) {
    this.#changed = 0;
    const before = performance.now();
    events.data(bytes);
    if (this.isStarted) this.client.step();
    const elapsed = performance.now() - before;
    if (this.#changed !== 0) this.frames++;
    if (this.frames <= WARMUP_TICKS) return;
    this.ms += elapsed;
    this.updates += this.#changed;
  }
}

export async function joinMayfly(url, index, readsLists) {
  const sockets = webSocketNetwork();
  const connect = (address, events) =>
    sockets.connect(address, {
      ...events,
      data(bytes) {
        watcher.messages.push({ bytes, isStarted: watcher.isStarted });
        watcher.handle(events, bytes);
      },
    });
  const watcher = new Watcher({ url, network: { connect }, joinPayload: `client${index}` }, readsLists);
  await watcher.client.connect();
  watcher.start();
  return watcher;
}

/** Gives a new client the same messages, with no pause between them. The join's garbage is collected first. */
export function replayMayfly({ messages }, readsLists) {
  let events;
  const connect = (_, linkEvents) => {
    (events = linkEvents).open();
    return { send() {}, close() {} };
  };
  let now = 0;
  const watcher = new Watcher(
    { network: { connect }, clock: { now: () => now, setTimer: () => () => {} } },
    readsLists,
  );
  watcher.client.connect();
  for (const { bytes, isStarted } of messages) {
    if (isStarted && !watcher.isStarted) watcher.start();
    if (isStarted) now += 20;
    if (watcher.frames === WARMUP_TICKS / 2) globalThis.gc();
    watcher.handle(events, bytes);
  }
  return watcher;
}

/** Plays the workload by brute force. Checks the sum of all that the system has read, and the final state. */
export function verifyMayfly({ sums, client }, index, { scenario, ticks, precision }) {
  const simulation = new World(scenario);
  const round = (value) => (precision === 0 ? value : Math.round(value / precision) / (1 / precision));
  const view = () => {
    const [x, z] = [Float64Array.from(simulation.x, round), Float64Array.from(simulation.z, round)];
    const sees = (i) => !scenario.radius || (x[i] - x[index]) ** 2 + (z[i] - z[index]) ** 2 <= scenario.radius ** 2;
    return { x, z, sees };
  };
  let sum = 0;
  let before = view();
  for (let step = 0; step < WARMUP_TICKS + ticks; step++) {
    simulation.step(step);
    const { x, z, sees } = view();
    for (let i = 0; i < simulation.count; i++) {
      if (sees(i) && (x[i] !== before.x[i] || z[i] !== before.z[i] || !before.sees(i))) sum += x[i] + z[i];
    }
    before = { x, z, sees };
  }
  assert.ok(Math.abs(sums[0] - sum) < 1e-10 * sum, `client ${index} has read ${sums[0]}, and not ${sum}`);
  for (let i = 0; i < simulation.count; i++) {
    const expected = before.sees(i) ? { x: before.x[i], y: 0, z: before.z[i] } : undefined;
    assert.deepEqual(client.world.find(client.world.entityWith(i + 1), Position), expected);
  }
  return sum;
}
