// Values go from a TypeScript writer through the real server to other clients, and are compared with what C++ prints.
import {
  ReceivedEvents,
  ReceivedUpdates,
  WriteRefusals,
  type Client,
  type ComponentType,
  type Init,
} from '@mayfly/client';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import * as all from './generated/everything/everything.mayfly.js';
import * as older from './generated/older/older.mayfly.js';
import * as own from './generated/own/own.mayfly.js';
import { program } from './support/paths.js';
import { forSeeds, type Random } from './support/random.js';
import { scratchFolder, Stage, writtenBy } from './support/servers.js';

const word = (random: Random): string =>
  random.pick(['', 'a', '__proto__', 'constructor', '\ufeffé', '😀', '\uffff', 'x'.repeat(40)]);
const real = (random: Random): number => random.pick([0, -0, 0.1, -1e30, 1e-40, NaN, Infinity, random.below(1e6) / 7]);
const signed = (random: Random): bigint => random.signed(random.pick([2, 33, 54, 64]));
const unsigned = (random: Random): bigint => BigInt.asUintN(64, signed(random));
const small = (random: Random): number => Number(random.signed(random.pick([2, 32])));
const bytes = (random: Random): Uint8Array => Uint8Array.from(random.list(4, () => random.below(256)));
const mapOf = <K, V>(random: Random, key: (random: Random) => K, item: (random: Random) => V): Map<K, V> =>
  new Map(random.list(4, () => [key(random), item(random)]));

function scalars(random: Random): all.Scalars {
  return {
    aDouble: real(random),
    aFloat: Math.fround(real(random)),
    aInt32: small(random),
    aInt64: signed(random),
    aUint32: small(random) >>> 0,
    aUint64: unsigned(random),
    aSint32: small(random),
    aSint64: signed(random),
    aFixed32: small(random) >>> 0,
    aFixed64: unsigned(random),
    aSfixed32: small(random),
    aSfixed64: signed(random),
    aBool: random.below(2) === 0,
    aString: word(random),
    aBytes: bytes(random),
    mood: random.pick([all.Mood.CALM, all.Mood.CROSS, all.Mood.LOWEST, 77]),
  };
}

function tree(random: Random, depth = 0): Init<all.Tree> {
  if (depth > 2 || random.below(3) === 0) return { value: small(random) };
  const inner = (): Init<all.Tree> => tree(random, depth + 1);
  return {
    next: inner(),
    children: random.list(2, inner),
    named: mapOf(random, word, inner),
    link: { case: 'linked', value: inner() },
  };
}

function everything(random: Random): Init<all.Everything> {
  const list = <T>(make: (random: Random) => T): T[] => random.list(12, () => make(random));
  const maybe = <T>(make: (random: Random) => T): T | undefined => (random.below(2) === 0 ? make(random) : undefined);
  return {
    last: small(random) >>> 0,
    scalars: scalars(random),
    lists: {
      ofDouble: list(real),
      ofSint64: list(signed),
      ofFixed64: list(unsigned),
      ofString: list(word),
      messages: list(scalars),
      unpacked: list(small),
    },
    maps: {
      byInt32: mapOf(random, small, real),
      byUint64: mapOf(random, unsigned, small),
      bySint64: mapOf(random, signed, word),
      byBool: mapOf(random, () => random.below(2) === 0, scalars),
      byString: mapOf(random, word, tree),
    },
    optionals: { number: maybe(small), real: maybe(real), text: maybe(word), scalars: maybe(scalars) },
    wellKnown: {
      duration: { seconds: random.below(3) },
      time: { seconds: random.below(2) * 1e9, nanos: random.below(2) * 5e8 },
      json: {
        fields: new Map(
          random.list(2, () => [random.pick(['a', 'b']), { kind: { case: 'stringValue', value: word(random) } }]),
        ),
      },
      maybeNumber: maybe(() => ({ value: signed(random) })),
      wrapped: random.list(2, () => ({ value: 0.5 })),
    },
    tree: tree(random),
    choice: random.pick([
      undefined,
      { case: 'word', value: word(random) },
      { case: 'number', value: 0n },
      { case: 'picked', value: {} },
    ]),
  };
}

/** One entity with one component, which Ann writes. Bob has generated types, and Cid has none. */
async function startWriting(
  context: TestContext,
  name: string,
  schema: Client['world']['schema'],
  type: ComponentType,
) {
  const capture = join(scratchFolder(context), 'session.mayfly');
  const components = { [type.name]: {}, ...writtenBy('ann', type.name) };
  const stage = await Stage.start(context, name, [{ id: '9223372036854775807', components }], [`--capture=${capture}`]);
  const [ann, bob, cid] = [
    await stage.join('ann', { schema }),
    await stage.join('bob', { schema }),
    await stage.join('cid'),
  ];
  const of = ({ world }: Client) => world.entityWith(2n ** 63n - 1n)!;
  await stage.until(() => ann.world.hasAuthority(of(ann), type));
  ann.addSystem((world) => assert.equal(world.query(WriteRefusals(type)).count(), 0));
  return {
    stage,
    ann,
    bob,
    of,
    agree: () => stage.until(() => [bob, cid].every(({ world }) => world.checksum() === ann.world.checksum())),
    /** Ends the session. */
    async compareWithServer(): Promise<void> {
      const seen = [ann, bob, cid].map(({ world }) => world.toJson().entities[0]!.components[type.name]);
      assert.equal(ann.world.toJson().entities[0]!.id, '9223372036854775807');
      await stage.server.stop();
      const state = JSON.parse(
        execFileSync(program('mayfly'), ['state', capture], { encoding: 'utf8' }).replace(/-0\b(?![.\d])/g, '-0.0'),
      );
      for (const json of seen) assert.deepEqual(json, state.entities[0].components[type.name]);
      assert.deepEqual(stage.log, []);
    },
  };
}

test('every kind of field arrives exactly, and prints as it does in C++', (context) =>
  forSeeds(4, async (random) => {
    const { ann, bob, of, agree, compareWithServer } = await startWriting(
      context,
      'everything',
      all.schema,
      all.Everything,
    );
    for (let round = 0; round < 15; round++) {
      const value = everything(random);
      ann.world.set(of(ann), all.Everything, value);
      await agree();
      assert.deepEqual(bob.world.get(of(bob), all.Everything), all.Everything.create(value));
    }
    await compareWithServer();
  }));

test('edits of long lists, and rounded floats, arrive as the server has them', (context) =>
  forSeeds(3, async (random) => {
    const { ann, bob, of, agree, compareWithServer } = await startWriting(context, 'own', own.schema, own.Chest);
    const item = () => ({
      name: word(random),
      wear: small(random),
      place: { x: real(random), y: 0.004, z: random.below(999) / 7 },
    });
    for (let round = 0; round < 40; round++) {
      const chest = ann.world.write(of(ann), own.Chest);
      for (let edit = random.below(4); edit >= 0; edit--) {
        chest.items.splice(random.below(chest.items.length + 1), random.below(2), ...random.list(3, item));
        chest.weights.splice(
          random.below(chest.weights.length + 1),
          random.below(3),
          ...random.list(6, () => real(random)),
        );
      }
      chest.shelves.set(word(random), item()).delete(word(random));
      chest.lid.radians = real(random);
      chest.fine = random.below(1e6) / 7e4;
      await agree();
      assert.deepEqual(bob.world.get(of(bob), own.Chest), ann.world.round(own.Chest, own.Chest.create(chest)));
    }
    await compareWithServer();
  }));

test("an event's floats are rounded", async (context) => {
  const { stage, ann, bob, of } = await startWriting(context, 'own', own.schema, own.Chest);
  const heard: unknown[] = [];
  bob.addSystem((world) => world.query(ReceivedEvents(own.Dropped)).each((_, events) => heard.push(...events)));
  ann.world.emit(of(ann), own.Dropped, { place: { x: 1.3, y: -0.25, z: NaN } });
  await stage.until(() => heard.length !== 0);
  assert.deepEqual(heard, [{ place: { x: 1.5, y: -0.5, z: 0 } }]);
});

test('an update has just the fields that changed, however many the component has', async (context) => {
  const { ann, bob, of, agree } = await startWriting(context, 'own', own.schema, own.Wide);
  const changes: unknown[] = [];
  bob.addSystem((world) =>
    world.query(ReceivedUpdates(own.Wide)).each((_, list) => changes.push(...list.map((each) => each.changes))),
  );
  for (const fields of [
    {
      f1: 1.5,
      f30: 2,
      f32: 3,
      last: new Map([
        [1, 1],
        [2, 2],
      ]),
    },
    {
      f31: 1,
      f32: 0,
      last: new Map([
        [2, 2],
        [3, 0],
      ]),
    },
  ]) {
    ann.world.set(of(ann), own.Wide, fields);
    await agree();
  }
  assert.deepEqual(changes, [
    {
      f1: 1.5,
      f30: 2,
      f32: 3,
      last: {
        set: new Map([
          [1, 1],
          [2, 2],
        ]),
        erased: [],
      },
    },
    { f31: 1, f32: 0, last: { set: new Map([[3, 0]]), erased: [1] } },
  ]);
});

test('awkward names are the same in generated types and from the handshake, and pollute nothing', async (context) => {
  const { stage, ann, bob, of, agree, compareWithServer } = await startWriting(context, 'own', own.schema, own.Map);
  const value: own.Map = {
    Proto: 1,
    constructor$: 'made',
    toString$: new Map([['__proto__', { data: Uint8Array.of(1) }]]),
    aB: { case: 'valueOf$', value: 'chosen' },
    aB$6: true,
    nested: { nested: 2 } satisfies own.Outer_Inner$,
    flat: { flat: 3 } satisfies own.Outer_Inner,
    kind: own.Kind.delete,
  };
  ann.world.set(of(ann), own.Map, value);
  await agree();
  const cid = stage.clients[2]!;
  assert.deepEqual([bob.world.get(of(bob), own.Map), cid.world.get(of(cid), 'own.Map')], [value, value]);
  assert.deepEqual(Object.keys(own.Kind), ['__proto__', 'delete']);
  await compareWithServer();
  assert.deepEqual(Object.keys(Object.prototype), []);
});

test("an older client's writes keep the fields that it lacks, and those of the items that it moves", async (context) => {
  const chest = {
    items: [
      { name: 'axe', wear: 3 },
      { name: 'saw', wear: 9 },
    ],
    secret: 42,
  };
  const stage = await Stage.start(context, 'own', [
    { id: 1, components: { 'own.Chest': chest, 'own.Wide': {}, ...writtenBy('ann', 'own.Chest') } },
  ]);
  const [ann, bob] = [
    await stage.join('ann', { schema: older.schema }),
    await stage.join('bob', { schema: own.schema }),
  ];
  const box = ann.world.entityWith(1)!;
  await stage.until(() => ann.world.hasAuthority(box, older.Box));
  const { things } = ann.world.get(box, older.Box);
  ann.world.set(box, older.Box, { things: [{ ...things[1], title: 'blade' }, things[0]!], coins: 5, gone: 'not sent' });
  await stage.until(() => bob.world.query(own.Chest).first()![1].coins === 5);
  const expected = {
    items: [
      { name: 'blade', wear: 9 },
      { name: 'axe', wear: 3 },
    ],
    secret: 42,
    coins: 5,
  };
  assert.deepEqual(bob.world.query(own.Chest).first()![1], own.Chest.create(expected));
  assert.deepEqual(Object.keys(ann.world.toJson().entities[0]!.components), ['older.Box']);
});
