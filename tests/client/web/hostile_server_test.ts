import { ComponentRemoved, Position, type ClientOptions, type Init } from '@mayfly/client';
import { create, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import { Tree } from './generated/everything/everything.mayfly.js';
import { Bag, Health } from './generated/game/game.mayfly.js';
import { Goodbye, Hello, RoomReply, type Tick } from './generated/wire/mayfly/wire.mayfly.js';
import { added, Kind, refreshed, Script, text, varint } from './support/script.js';

const empty = new Uint8Array();
const first = { addedEntities: [1], components: [added(Health.id, 1, 0, [5, 0, 0])] };
const bag = (index: number, blob: Uint8Array) =>
  added(
    Bag.id,
    1,
    0,
    [0],
    [0, 1, 2, 3, 4].map((at) => (at === index ? blob : empty)),
  );
const field = (tag: number, payload: Uint8Array): Uint8Array =>
  Buffer.concat([Uint8Array.of(tag, ...varint(payload.length)), payload]);

function reasonsAfter(script: Script): string[] {
  script.frame();
  script.frame();
  assert.equal(script.clock.timers.size, 0);
  return script.ends.map(({ reason }) => reason);
}

const badTicks: [string, string, Init<Tick>, ClientOptions?][] = [
  ['an old number', 'ProtocolError', { number: 1 }],
  ['a string that is not UTF-8', 'ProtocolError', { components: [bag(0, Uint8Array.of(0x0a, 1, 0xff))] }],
  [
    'a malformed event',
    'ProtocolError',
    { events: [{ entity: 1, component: Health.id, event: 1, payload: Uint8Array.of(8) }] },
  ],
  ['an unknown entity', 'ProtocolError', { deletedEntities: [2] }],
  ['a frame that was never sent', 'ProtocolError', { appliedFrame: 1 }],
  [
    'a huge place',
    'LimitExceeded',
    { components: [added(Position.id, 1, 2 ** 24 - 1, [0, 0, 0])] },
    { maxWorldBytes: 1 << 26 },
  ],
  [
    'too many entities',
    'LimitExceeded',
    { addedEntities: [2, ...Array<number>(9999).fill(1)] },
    { maxWorldBytes: 1 << 20 },
  ],
  [
    'too many entries',
    'LimitExceeded',
    { components: [bag(1, field(0x1a, new Uint8Array(101)))] },
    { maxListEntries: 100 },
  ],
  [
    'too many bytes',
    'LimitExceeded',
    { components: [bag(0, field(0x0a, new Uint8Array(999)))] },
    { maxMessageBytes: 900 },
  ],
];

for (const [name, reason, tick, options] of badTicks) {
  test(`a tick with ${name} ends the connection, and none of it is applied`, () => {
    const script = Script.joined('game', first, options);
    script.tick({ ...tick, components: [refreshed(Health.id, 0, [6, 0, 0]), ...(tick.components ?? [])] });
    assert.equal(
      script.frame((world) => world.query(ComponentRemoved('game.Health')).first()![1].current),
      5,
    );
    assert.deepEqual(reasonsAfter(script), [reason]);
  });
}

/** A schema whose component has a list of the first of `count` messages, each of which has the next `copies` times. */
function nestedSchema(count: number, copies: number, label: number): Uint8Array {
  const member = (number: number, next: number, label = 1) => ({
    name: `f${number}`,
    number,
    label,
    type: 11,
    typeName: `.M${next}`,
  });
  const messageType = Array.from({ length: count + 1 }, (_, index) => ({
    name: `M${index}`,
    field:
      index === 0
        ? [member(1, 1, label)]
        : Array.from({ length: index < count ? copies : 0 }, (_, at) => member(at + 1, index + 1)),
    options: {},
  }));
  const set = create(FileDescriptorSetSchema, { file: [{ name: 'a.proto', syntax: 'proto3', messageType }] });
  set.file[0]!.messageType[0]!.options!.$unknown = [{ no: 62930, wireType: 2, data: Uint8Array.of(3, 8, 0xe9, 7) }];
  return toBinary(FileDescriptorSetSchema, set);
}

for (const [name, reason, descriptors] of [
  ['flattens to a billion fields', 'SchemaMismatch', nestedSchema(30, 2, 1)],
  ['nests 30,000 deep', 'SchemaMismatch', nestedSchema(30_000, 1, 3)],
  ['has an item of a billion fields', 'LimitExceeded', nestedSchema(30, 2, 3)],
] as const) {
  test(`a schema that ${name} ends the connection`, () => {
    const script = new Script();
    script.welcome('game', { descriptors });
    script.tick({ addedEntities: [1], components: [added(1001, 1, 0, [], [Uint8Array.of(0x0a, 0)])] });
    assert.deepEqual(reasonsAfter(script), [reason]);
  });
}

test('a value may nest 64 messages deep, and no more', () => {
  const nested = (depth: number): Uint8Array => (depth === 0 ? empty : field(0x12, nested(depth - 1)));
  const deepest = Tree.decode(nested(64));
  assert.deepEqual(Buffer.from(Tree.encode(deepest)), nested(64));
  assert.throws(() => Tree.decode(nested(65)), { name: 'MalformedError' });
  assert.throws(() => Tree.encode({ next: deepest }), /more than 64/);
  deepest.next = deepest;
  assert.throws(() => Tree.encode(deepest), /more than 64/);
});

test("a goodbye's text is safe to print", async () => {
  const script = new Script();
  script.link.events.data(text('MFLY'));
  script.send(Kind.Goodbye, Goodbye.encode({ reason: 5, message: text(`no\x1b[2J\n${'x'.repeat(9999)}`) }));
  await assert.rejects(script.connected, { reason: 'Refused', message: /: no\\x1b\[2J\nx{4000,4096}\.\.\.$/ });
});

for (const [url, outcome] of [
  ['quic://other.test:1,wss://other.test', 'wss://other.test'],
  ['ws://other.test', 'is not encrypted'],
  ['wss://localhost:1', 'on loopback'],
  ['wss://0x7f.1', 'on loopback'],
  ['wss://[::ffff:127.0.0.1]', 'on loopback'],
  ['wss://0.0.0.0', 'on loopback'],
] as const) {
  test(`a room host's redirect to ${url}: ${outcome}`, () => {
    const script = new Script({ url: 'wss://host.test', room: { name: 'a' } }, ['ws', 'wss']);
    script.link.events.data(text('MFLY'));
    script.send(Kind.RoomReply, RoomReply.encode({ url: text(url), rooms: [{ name: text('a') }] }));
    script.frame();
    assert.match(script.links[1]?.url ?? script.ends[0]!.message, new RegExp(outcome));
  });
}

test('a server that acknowledges nothing cannot make the client keep its frames for ever', () => {
  const authorityChanges = [{ entity: 1, component: Health.id, state: 1, epoch: 1 }];
  const script = Script.joined('game', { ...first, authorityChanges }, { maxUnacknowledgedBytes: 1000 });
  while (!script.link.isClosed) script.frame((world) => world.write(world.entityWith(1)!, 'game.Health').current++);
  assert.deepEqual(reasonsAfter(script), ['LimitExceeded']);
});

test('a resume key of any length gives the standard HMAC', () => {
  for (let length = 1; length <= 130; length++) {
    const script = new Script();
    const resumeKey = Uint8Array.from({ length }, (_, index) => index * length + 7);
    script.welcome('older', { resumeKey });
    script.link.events.close('cut');
    const { proof } = Hello.decode(script.links[1]!.sent[0]!.body).resume;
    assert.deepEqual(Buffer.from(proof), createHmac('sha256', resumeKey).update('1').digest());
  }
});
