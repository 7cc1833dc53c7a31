// Colyseus's side of web.mjs. What is timed is the decoding of each patch, as in clients.mjs. With `callbacks`, that
// includes a callback which reads each changed position, since nothing else tells a game what has changed.
import assert from 'node:assert/strict';
import { Callbacks, Client, SchemaSerializer } from '@colyseus/sdk';
import { WARMUP_TICKS } from './workload.mjs';

// A replay needs every call, and the first is made while the SDK is still joining.
const calls = new WeakMap();
const methods = {};
for (const name of ['handshake', 'setState', 'patch']) {
  methods[name] = SchemaSerializer.prototype[name];
  SchemaSerializer.prototype[name] = function (bytes, cursor) {
    if (!calls.has(this)) calls.set(this, []);
    calls.get(this).push({ name, bytes: bytes.slice(), offset: cursor.offset });
    return name === 'patch' ? this.watcher.patch(bytes, cursor) : methods[name].call(this, bytes, cursor);
  };
}

class Watcher {
  sums = new Float64Array(1);
  patches = 0;
  ms = 0;

  constructor(serializer, hasCallbacks) {
    this.serializer = Object.assign(serializer, { watcher: this });
    if (!hasCallbacks) return;
    const callbacks = Callbacks.get(serializer.decoder);
    callbacks.onAdd('entities', (entity) => callbacks.onChange(entity, () => (this.sums[0] += entity.x + entity.z)));
  }

  patch(bytes, cursor) {
    const before = performance.now();
    methods.patch.call(this.serializer, bytes, cursor);
    if (this.patches++ >= WARMUP_TICKS) this.ms += performance.now() - before;
  }
}

export async function joinColyseus({ port, roomId }, index, hasCallbacks) {
  const room = await new Client(`http://127.0.0.1:${port}`).joinById(roomId, { index });
  await new Promise((resolve) => room.onStateChange.once(resolve));
  return new Watcher(room.serializer, hasCallbacks);
}

/** Gives a new decoder the same messages, with no pause between them. The join's garbage is collected first. */
export function replayColyseus(recorded, hasCallbacks) {
  const serializer = new SchemaSerializer();
  let watcher;
  for (const { name, bytes, offset } of calls.get(recorded.serializer)) {
    if (watcher?.patches === WARMUP_TICKS / 2) globalThis.gc();
    if (name === 'patch') (watcher ??= new Watcher(serializer, hasCallbacks)).patch(bytes, { offset });
    else methods[name].call(serializer, bytes, { offset });
  }
  return watcher;
}

export function verifyColyseus({ serializer, sums }, expected, hasCallbacks) {
  const byName = new Map(Array.from(serializer.getState().entities, (entity) => [entity.name, entity]));
  assert.equal(byName.size, expected.length);
  for (const { name, x, z } of expected) assert.deepEqual([byName.get(name).x, byName.get(name).z], [x, z]);
  assert.equal(sums[0] > 0, hasCallbacks);
}
