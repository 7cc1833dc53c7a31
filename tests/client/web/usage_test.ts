import {
  Changed,
  Client,
  CommandRequests,
  EntityAdded,
  localComponent,
  Position,
  ReceivedEvents,
  ReceivedUpdates,
  Without,
} from '@mayfly/client';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as awkward from './generated/awkward/awkward.mayfly.js';
import { Bag, Commands, Damaged, Health, schema } from './generated/game/game.mayfly.js';
import * as next from './generated/next_game/next_game.mayfly.js';
import { added, refreshed, Script, VirtualClock } from './support/script.js';

/** The client writes the Health of `mine`, and not that of `theirs`. */
function start() {
  const rows = { places: [0, 1], entities: [1, 1], columns: [1, 0, 0, 2, 0, 0] };
  const authorityChanges = [{ entity: 1, component: Health.id, state: 1, epoch: 1 }];
  const first = { addedEntities: [1, 1], components: [{ component: Health.id, added: [rows] }], authorityChanges };
  const script = Script.joined('game', first, { schema });
  const { client } = script;
  const { world } = client;
  return { script, client, world, mine: world.entityWith(1)!, theirs: world.entityWith(2)! };
}

const refuses = (misuse: () => unknown, message: RegExp): void =>
  assert.throws(misuse, { name: 'UsageError', message });

test('each misuse names its cause, and the compiler refuses those that it can', () => {
  const { client, world, mine, theirs } = start();
  refuses(() => world.write(theirs, Health), /no authority over game.Health of entity 2/);
  refuses(() => world.emit(theirs, Damaged, {}), /no authority over game.Health/);
  refuses(() => world.get(mine, Bag), /entity 1 has no game.Bag/);
  refuses(() => world.get(start().mine, Health), /stale entity handle/);
  refuses(
    () => world.set(mine, Health, { current: 1.5 }),
    /game.Health.current must be a whole number that fits int32, and is 1.5/,
  );
  refuses(() => world.query('Health').count(), /no component 'Health'; did you mean game.Health\?/);
  refuses(() => world.query(next.Stamina).count(), /next_game.Stamina is not in this client's schema/);
  refuses(() => world.add(mine, Bag, {}), /only the server can add/);
  refuses(() => world.destroy(mine), /only the server can destroy/);
  refuses(() => world.entityWith(2 ** 53), /not an entity's id/);
  refuses(() => world.request(Commands.Heal, world.createLocal(), {}), /local entity cannot be sent/);
  refuses(() => world.atomically(() => client.step()), /inside world.atomically/);
  refuses(() => client.connect(), /call disconnect\(\) first/);
  refuses(() => client.endFrame(), /needs a beginFrame/);
  refuses(() => new Client({ url: 'tcp://127.0.0.1:1' }).connect(), /no URL that starts with ws:\/\/ or wss:\/\//);
  refuses(() => new Client({ url: 'ws://game.test', token: 't' }).connect(), /others could read the token/);
  refuses(() => new Client({ timeoutMs: 10 }), /timeoutMs must be a number from 500/);
  refuses(() => new Client({ schema: [schema, next.schema] }), /has id 1001, as does game.Health/);
  refuses(() => client.join({ ticket: 't' }), /needs its room's name/);
  for (const options of [{ audiences: ['red'] }, ['red'], { audience: null }, { audience: 'red' }, { audience: [1] }])
    refuses(() => world.emit(mine, Damaged, {}, options as never), /no option|must be/);
  refuses(() => world.request(Commands.Ping, {}, { timeout: 5 } as never), /no option 'timeout'; there are from/);
  for (const options of [{ joinPayload: { name: 'ann' } }, { joinPayload: 42 }, { token: Promise.resolve('t') }])
    refuses(() => new Client(options as never).connect(), /must be a string or a Uint8Array/);
  refuses(() => Bag.create({ items: Object.assign(new Map(), { ball: 3 }) }), /a Map, changed with set\(\)/);
  // @ts-expect-error: there is no such field
  refuses(() => world.emit(mine, Damaged, { amout: 1 }), /game.Damaged has no field 'amout'; it has amount/);
  // @ts-expect-error: an event is not a component
  refuses(() => world.query(Damaged).count(), /game.Damaged is not a component/);
  // @ts-expect-error: a component is not an event
  refuses(() => world.query(ReceivedEvents(Health)).count(), /not one of a schema's events/);
  // @ts-expect-error: this command needs a target
  refuses(() => world.request(Commands.Heal, { valu: 1 }), /not an entity's id/);
  // @ts-expect-error: there is no such option
  refuses(() => new Client({ timeout: 1 }), /no option 'timeout'/);
  client.addSystem({ draw: () => world.query(EntityAdded).count() });
  refuses(() => client.step(), /EntityAdded lasts for one frame/);
  assert.equal(client.state, 'Connected');
});

test('a write that cannot be sent is undone, with its cause in the log', () => {
  const { script, world, mine } = start();
  script.frame(() => (world.write(mine, Health).current /= 2));
  assert.deepEqual([world.get(mine, Health).current, script.frames], [1, []]);
  assert.match(script.log.join(), /game.Health of entity 1 cannot be sent: game.Health.current must be a whole number/);
});

test('a handler whose write or response cannot be sent goes on, and its caller is told', () => {
  const { script, world, mine } = start();
  const statusAfter = (id: number, handle: (respond: (response: { value: number }) => void) => void): number => {
    script.tick({ requests: [{ id, entity: 1, component: Health.id, command: Commands.Heal.id, epoch: 1 }] });
    script.frame(() => handle(world.get(mine, CommandRequests(Commands.Heal))[0]!.respond));
    return script.frames.at(-1)!.answers[0]!.status;
  };
  const success = statusAfter(1, (respond) => respond({ value: 1 }));
  const badResponse = statusAfter(2, (respond) => respond({ value: 2 ** 31 }));
  const badWrite = statusAfter(3, (respond) => {
    world.write(mine, Health).current /= 2;
    respond({ value: 1 });
  });
  assert.deepEqual([success, badResponse, badWrite], [0, 6, 6]);
  assert.match(script.log.join(), /game.Amount.value must be a whole number.*a write was undone/);
});

test('set() leaves a field that is undefined, unless the field can be unset', () => {
  const { world } = start();
  const entity = world.createLocal();
  world.add(entity, Bag, { label: 'kept', lock: 3 });
  world.set(entity, Bag, { label: undefined, lock: undefined });
  assert.deepEqual([world.get(entity, Bag).label, world.get(entity, Bag).lock], ['kept', undefined]);
});

test('ask() takes no frame from an engine that runs them', async () => {
  const { script, client } = start();
  const { number } = client.beginFrame();
  client.endFrame();
  const response = client.ask(Commands.Ping, {});
  script.clock.advance(1000);
  script.tick({ responses: [{ id: 1, status: 0 }] });
  assert.equal(client.beginFrame().number, number + 1);
  client.endFrame();
  assert.equal((await response).status, 'Success');
});

test('a change without write() is found: sent with authority, and undone without', () => {
  const { script, world, mine, theirs } = start();
  // @ts-expect-error: the value is read-only
  world.get(mine, Health).current = 8;
  // @ts-expect-error: the value is read-only
  world.get(theirs, Health).current = 9;
  assert.deepEqual(world.toJson().entities[1]!.components['game.Health'], { current: 2, maximum: 0, shield: 0 });
  for (let frame = 0; frame < 64; frame++) script.frame();
  assert.deepEqual(
    [script.frames.map(({ writes }) => writes[0]!.values), world.get(theirs, Health).current],
    [[[8n]], 2],
  );
  assert.match(script.log.join(), /without world.write\(\).*without authority/);
});

test('a frame with several ticks has an update for each, unless the component is only polled', () => {
  const { script, world, theirs } = start();
  const twoTicks = (current: number): void => {
    script.tick({ components: [refreshed(Health.id, 1, [current, 0, 0])] });
    script.tick({ components: [refreshed(Health.id, 1, [current + 1, 0, current])] });
  };
  twoTicks(5);
  assert.deepEqual(
    script.frame(() => world.get(theirs, ReceivedUpdates(Health))),
    [
      { serverTick: 2, changes: { current: 5 } },
      { serverTick: 3, changes: { current: 6, shield: Math.fround(0.05) } },
    ],
  );
  assert.equal(world.has(theirs, ReceivedUpdates(Health)), false);
  world.pollOnly(Health);
  twoTicks(7);
  assert.equal(
    script.frame(() => world.get(theirs, Changed(Health)).current),
    8,
  );
  refuses(() => world.has(theirs, ReceivedUpdates(Health)), /pollOnly/);
});

test('a loop may change the world, and a local component lasts as long as its entity', () => {
  const { script, world, theirs } = start();
  const Label = localComponent<string>('Label');
  const Flash = localComponent('Flash', { temporary: true });
  const locals = ['a', 'b', 'c'].map((label) => world.createLocal(Label.of(label), Position.of({ x: 1 })));
  const visited: string[] = [];
  for (const [, label] of world.query(Label, Without(Health))) {
    visited.push(label);
    world.destroy(locals[1]!);
    for (let count = 0; count < 100; count++) world.createLocal(Label.of('new'));
  }
  assert.deepEqual(visited, ['a', 'c']);

  world.add(theirs, Label, 'sprite');
  script.tick({ deletedEntities: [2] });
  script.frame(() => {
    world.add(locals[0]!, Flash, true);
    assert.deepEqual([theirs.alive, world.get(theirs, Label)], [false, 'sprite']);
  });
  assert.deepEqual([world.has(theirs, Label), world.has(locals[0], Flash)], [false, false]);
});

test('systems run by priority, in fixed frames, and a frame that throws is still sent and cleaned up', () => {
  const clock = new VirtualClock();
  const client = new Client({ clock });
  const calls: string[] = [];
  client.addSystem({
    update: (_, { number }) => calls.push(`late ${number}`),
    draw: (_, { alpha }) => calls.push(`draw ${alpha}`),
  });
  const early = client.addSystem({
    priority: -1,
    initialize: () => calls.push('start'),
    update: () => calls.push('early'),
    teardown: () => calls.push('end'),
  });
  client.step();
  client.removeSystem(early);
  clock.advance(30);
  client.step();
  assert.deepEqual(calls, ['start', 'early', 'late 0', 'draw 1', 'end', 'late 1', 'late 2', 'draw 0.5']);

  const { script, world, mine } = start();
  script.tick({ addedEntities: [3], components: [added(Health.id, 3, 2, [0, 0, 0])] });
  const faulty = script.client.addSystem(() => {
    world.write(mine, Health).current = 4;
    throw new Error('a mistake');
  });
  assert.throws(() => script.client.step(), /a mistake/);
  faulty.enabled = false;
  assert.deepEqual([script.frames.length, script.frame(() => world.query(EntityAdded).count())], [1, 0]);
});

test('a query by name is empty until the schema has come', () => {
  const script = new Script();
  const query = script.client.world.query('game.Health');
  assert.equal(query.count(), 0);
  script.welcome('game');
  script.tick({ addedEntities: [1], components: [added(Health.id, 1, 0, [4, 0, 0])] });
  script.frame();
  assert.deepEqual(query.first()![1], { current: 4, maximum: 0, shield: 0 });
});

test('reserved words in a schema gain a dollar sign', () => {
  const value: awkward.class$ = awkward.class$.create({
    delete: new Map([['a', awkward.Status.default]]),
    union: { case: '$1st', value: 1 },
  });
  assert.deepEqual(awkward.class$.decode(awkward.class$.encode(value)), value);
  assert.deepEqual(
    [awkward.class$.id, awkward.throw$.componentId, awkward.Commands.register.response],
    [2 ** 32 - 1, 2 ** 32 - 1, awkward.schema$],
  );
});
