// Mutates what real servers have sent, and feeds it to clients.
import { CommandRequests, deliverWhenDue, interpolate, Interpolated, MalformedError, Position } from '@mayfly/client';
import { ReceivedEvents, ReceivedUpdates, Write, type Client } from '@mayfly/client';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Everything } from './generated/everything/everything.mayfly.js';
import { schema } from './generated/game/game.mayfly.js';
import { Chest, Dropped } from './generated/own/own.mayfly.js';
import { Receipt, RoomReply, Tick, Welcome } from './generated/wire/mayfly/wire.mayfly.js';
import { descriptorsOf, root } from './support/paths.js';
import { forSeeds, type Random } from './support/random.js';
import { added, framed, Kind, Script, text } from './support/script.js';

const runs = 700;

interface Message {
  readonly kind: number;
  readonly body: Uint8Array;
}

function recorded(name: string): Message[] {
  const lines = readFileSync(join(root, 'tests/data/wire/version-3', name), 'utf8').split('\n');
  return lines.flatMap((line) => {
    const bytes = Buffer.from(/ server stream (0[1369].*)/.exec(line)?.[1] ?? '', 'hex');
    const bodyStart = bytes.findIndex((byte, at) => at > 0 && byte < 128) + 1;
    if (bytes.length === 0 || bytes[0] === Kind.Resumed) return [];
    // The recorded client's frames are not sent here, so what answers them is left out.
    if (bytes[0] === Kind.Heartbeat) return { kind: Kind.Heartbeat, body: Receipt.encode({ probe: 1, clockMs: 9 }) };
    const body = bytes.subarray(bodyStart);
    return {
      kind: bytes[0]!,
      body: bytes[0] === Kind.Tick ? Tick.encode({ ...Tick.decode(body), appliedFrame: 0 }) : body,
    };
  });
}

/** It has what the recordings lack: splices, compact floats, intervals and a redirect. */
function composed(): Message[] {
  const compact = Uint8Array.of(0, 0x1a, 2, 5, 8);
  const blobs = [
    Chest.encode({ items: [{ name: 'axe' }] }),
    Chest.encode({ shelves: new Map([['a', { wear: 1 }]]) }),
    compact,
  ];
  const blobChanges = [
    { blob: 0, value: text('o'), splices: [4, 1, 1] },
    {
      blob: 1,
      value: Chest.encode({ shelves: new Map([['b', {}]]) }),
      erased: Chest.encode({ shelves: new Map([['a', {}]]) }),
    },
  ];
  const moved = {
    component: Position.id,
    block: Uint8Array.of(1, 0, 1, 12, 3, 0),
    intervals: [0, 7],
    longestSteps: [0, 1],
  };
  const ticks = [
    {
      addedEntities: [1],
      components: [added(Chest.id, 1, 0, [1, 2, 3, 4], blobs), added(Position.id, 1, 0, [0, 0, 0])],
      synchronized: true,
    },
    { components: [{ component: Chest.id, block: Uint8Array.of(1, 0, 0), blobChanges }, moved] },
    { events: [{ entity: 1, component: Chest.id, event: Dropped.id, payload: Uint8Array.of(0, 0x0a, 2, 8, 3) }] },
    { authorityChanges: [{ entity: 1, component: Chest.id, state: 1, epoch: 1 }], identity: [{ name: text('ann') }] },
    { refusals: [{ frame: 1, entity: 1, component: Chest.id }] },
  ];
  return [
    { kind: Kind.RoomReply, body: RoomReply.encode({ url: text('ws://127.0.0.1:2'), rooms: [{ name: text('a') }] }) },
    {
      kind: Kind.Welcome,
      body: Welcome.encode({ descriptors: descriptorsOf('own'), protocolVersion: 3, positionPrecision: 0.01 }),
    },
    ...ticks.map((tick, index) => ({ kind: Kind.Tick, body: Tick.encode({ number: index + 1, ...tick }) })),
  ];
}

function mutate(bytes: Uint8Array, random: Random): Uint8Array {
  const mutated = [...bytes];
  for (let left = 1 + random.below(3); left > 0; left--) {
    const at = random.below(mutated.length);
    const edits = [
      () => mutated.splice(at, 1, (mutated[at] ?? 0) ^ (1 << random.below(8))),
      () => mutated.splice(at, 1, ((mutated[at] ?? 0) + random.pick([1, 255])) & 255),
      () => mutated.splice(at, 1, random.pick([0, 1, 2, 127, 128, 255])),
      () => mutated.splice(at, random.below(4), ...random.list(10, () => 255)),
      () => mutated.splice(at, 0, ...mutated.slice(random.below(at), at).slice(0, 40)),
    ];
    edits[Math.min(random.below(5), random.below(5))]!();
  }
  return Uint8Array.from(mutated);
}

/** Reads all that has arrived, and takes for writing all that it may. */
function useEverything({ world }: Client): void {
  const { components, events, commands } = world.schema;
  const isKnown = (type: { name: string }): boolean => !type.name.startsWith('mayfly.');
  for (const { name } of [...components.values()].filter(isKnown)) {
    for (const term of [ReceivedUpdates(name), Write(name)]) world.query(term).each(() => {});
  }
  for (const { name } of [...events.values()].filter(isKnown)) world.query(ReceivedEvents(name)).each(() => {});
  for (const { name } of [...commands.values()].filter(isKnown))
    world.query(CommandRequests(name)).each((_, requests) => requests.forEach(({ respond }) => respond()));
  world.query(Interpolated(Position)).each(() => {});
}

/** Returns whether the client is still connected. */
function play(messages: readonly Message[], victim: number, random: Random): boolean {
  const isRoom = messages[0]!.kind === Kind.RoomReply;
  const isTyped = !isRoom && random.below(2) === 0;
  const limits = { maxWorldBytes: 16 << 20, maxUnreadBytes: random.pick([0, 1 << 16]), timeoutMs: 3_600_000 };
  const script = new Script({ ...limits, room: isRoom ? {} : undefined, schema: isTyped ? schema : undefined });
  const { client } = script;
  interpolate(client, Position);
  if (isTyped) deliverWhenDue(client, 'game.Damaged');
  let greeted;
  for (const [index, { kind, body }] of messages.entries()) {
    const { events } = script.link;
    if (greeted !== events) (greeted = events).data(text('MFLY'));
    const isFraming = random.below(10) === 0;
    const bytes =
      index !== victim
        ? framed(kind, body)
        : isFraming
          ? mutate(framed(kind, body), random)
          : framed(kind, mutate(body, random));
    const cut = random.below(bytes.length);
    for (const part of [bytes.subarray(0, cut), bytes.subarray(cut)]) events.data(part);
    if (random.below(3) === 0) script.clock.freeze(1100);
    else script.frame(() => useEverything(client));
  }
  script.frame(() => useEverything(client));
  client.world.toJson();
  client.world.checksum();
  assert.equal(script.ends.length, client.state === 'Disconnected' ? 1 : 0);
  if (client.state === 'Disconnected') assert.equal(client.world.query().count(), 1);
  assert.deepEqual(Object.keys(Object.prototype), []);
  return client.state === 'Connected';
}

const conversations = [recorded('player.txt'), recorded('worker.txt'), composed()];

test('the conversations are valid before they are mutated', () =>
  forSeeds(4, (random) => conversations.forEach((messages) => assert.ok(play(messages, -1, random)))));

test('whatever the server sends, nothing throws, and a connection ends at most once', () =>
  forSeeds(runs, (random) => {
    const messages = random.pick(conversations);
    play(messages, random.below(messages.length), random);
  }));

test('any bytes either are malformed, or decode to a value that survives encoding', () => {
  const scalars = { aDouble: 1, aSint64: -5n, aString: 'é', aFixed32: 7 };
  const valid = Everything.encode({
    scalars,
    lists: { ofSint32: [1, -1], ofFloat: [1], messages: [scalars], unpacked: [3] },
    maps: { byBool: new Map([[true, scalars]]), byString: new Map([['a', { next: { children: [{}] } }]]) },
    choice: { case: 'picked', value: { kind: 1 } },
  });
  return forSeeds(4 * runs, (random) => {
    let value: Everything;
    try {
      value = Everything.decode(mutate(valid, random));
    } catch (error) {
      return assert.ok(error instanceof MalformedError);
    }
    assert.deepEqual(Everything.decode(Everything.encode(value)), value);
  });
});
