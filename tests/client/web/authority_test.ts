import {
  Access,
  AuthorityChanges,
  CommandRequests,
  CommandResponses,
  EntityRemoved,
  Interest,
  Parent,
  Position,
} from '@mayfly/client';
import {
  ReceivedEvents,
  ReceivedUpdates,
  WorldCommands,
  worldPose,
  Write,
  WriteRefusals,
  type Client,
} from '@mayfly/client';
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { Bag, Commands, Damaged, Health, schema } from './generated/game/game.mayfly.js';
import { Stage, writtenBy } from './support/servers.js';

const hero = ({ world }: Client) => world.entityWith(1)!;

/** Ann writes the hero's components. Bob is a worker, and uses names in place of generated types. */
async function start(context: TestContext) {
  const written = { 'game.Health': { current: 10 }, 'game.Bag': {}, 'mayfly.Position': {}, 'mayfly.Parent': {} };
  const entities = [
    { id: 1, components: written },
    { id: 2, components: { 'mayfly.Position': { x: 5 } } },
  ];
  const stage = await Stage.start(context, 'game', entities);
  const [ann, bob] = [await stage.join('ann red', { schema }), await stage.join('bob worker')];
  const give = (to: string) =>
    bob.world.ask('mayfly.AssignAuthority', {
      entity: { value: 1 },
      components: [Health.id, Bag.id, Position.id, Parent.id],
      to,
    });
  assert.equal((await stage.settle(give('ann'))).status, 'Success');
  await stage.until(() => ann.world.hasAuthority(hero(ann), Health));
  return { stage, ann, bob, give };
}

test('a handover can be delayed, and carries the last write', async (context) => {
  const { stage, ann, bob, give } = await start(context);
  const states: string[] = [];
  ann.addSystem((world) => {
    for (const [entity, changes] of world.query(AuthorityChanges(Health))) {
      states.push(...changes);
      world.delayHandover(entity, Health);
    }
  });
  void give('bob');
  await stage.until(() => bob.world.hasAuthority(hero(bob), 'game.Bag') && states.length !== 0);
  assert.equal(bob.world.hasAuthority(hero(bob), 'game.Health'), false);
  ann.world.write(hero(ann), Health).current = 77;
  ann.world.releaseAuthority(hero(ann), Health);
  await stage.until(() => bob.world.hasAuthority(hero(bob), 'game.Health') && states.length === 2);
  assert.deepEqual(states, ['LossImminent', 'NotAuthoritative']);
  assert.equal(bob.world.get(hero(bob), 'game.Health').current, 77);
});

test('a command has one response, after the changes that its handler made', async (context) => {
  const { stage, ann, bob } = await start(context);
  ann.addSystem((world) => {
    for (const [, requests, health] of world.query(CommandRequests(Commands.Heal), Write(Health))) {
      for (const { payload, caller, respond, fail } of requests) {
        if (payload.value < 0) fail(`no, ${caller.name}`);
        else if (payload.value > 0) respond({ value: (health.current += payload.value) });
      }
    }
  });
  const seen: unknown[] = [];
  bob.addSystem((world) => {
    for (const [, responses] of world.query(CommandResponses('game.Heal'))) {
      for (const { status, response, message, context } of responses)
        seen.push([context, status, response.value, message, world.get(hero(bob), 'game.Health').current]);
    }
  });
  bob.world.request('game.Heal', hero(bob), { value: 5 }, { context: 'first' });
  bob.world.request('game.Commands.Heal', 1n, { value: -1 }, { context: 'second' });
  await stage.until(() => seen.length === 2);
  assert.deepEqual(seen, [
    ['first', 'Success', 15, '', 15],
    ['second', 'ApplicationError', 0, 'no, bob', 15],
  ]);
  assert.equal((await stage.settle(bob.world.ask('game.Heal', 1, {}, { timeoutMs: 30 }))).status, 'Timeout');
  assert.equal((await ann.ask(Commands.Heal, 99, {})).status, 'NotFound');
  assert.equal((await ann.ask(WorldCommands.DeleteEntity, { value: 1 })).status, 'PermissionDenied');
  ann.disconnect();
  assert.equal((await ann.ask(Commands.Ping, {})).status, 'Disconnected');
});

test('an event reaches its audience, and its sender only as an echo', async (context) => {
  const { stage, ann, bob } = await start(context);
  const heard = [ann, bob].map((client) => {
    const amounts: number[] = [];
    client.addSystem((world) =>
      world
        .query(ReceivedEvents('game.Damaged'))
        .each((_, events) => amounts.push(...events.map(({ amount }) => amount))),
    );
    return amounts;
  });
  const options = [{}, { audience: [] }, { audience: ['red'], echo: true }, { audience: ['worker'] }, { echo: true }];
  options.forEach((each, amount) => ann.world.emit(hero(ann), Damaged, { amount }, each));
  await stage.until(() => heard.every((amounts) => amounts.includes(4)));
  assert.deepEqual(heard, [
    [2, 4],
    [0, 3, 4],
  ]);
});

test('a refused write is corrected, and takes its group with it', async (context) => {
  const { stage, ann, bob } = await start(context);
  const news: unknown[] = [];
  ann.addSystem((world) => {
    for (const [, refusals] of world.query(WriteRefusals(Parent))) news.push(refusals.length);
    for (const [, updates] of world.query(ReceivedUpdates(Health))) news.push(...updates.map(({ changes }) => changes));
  });
  const { world } = ann;
  world.write(hero(ann), Bag).label = 'outside';
  world.atomically(() => {
    world.write(hero(ann), Health).current = 0;
    // Nothing can be its own parent.
    world.write(hero(ann), Parent).entity.value = 1n;
  });
  await stage.until(() => news.length === 2 && bob.world.checksum() === world.checksum());
  assert.deepEqual(news, [1, { current: 10 }]);
  assert.equal(bob.world.get(hero(bob), 'game.Bag').label, 'outside');
});

test('a group that throws is undone, even through an earlier reference', async (context) => {
  const { stage, ann, bob } = await start(context);
  const { world } = ann;
  const bag = world.write(hero(ann), Bag);
  bag.slots.push(1);
  let response!: Promise<{ status: string }>;
  world.atomically(() => {
    bag.slots.push(2);
    const fail = (): void => {
      bag.slots.push(3);
      world.write(hero(ann), Health).current = 0;
      response = world.ask(Commands.Ping, {});
      throw new Error('no deal');
    };
    assert.throws(() => world.atomically(fail), /no deal/);
  });
  assert.throws(() => world.atomically(async () => void bag.slots.push(4)), /must not be async/);
  assert.equal((await stage.settle(response)).status, 'PermissionDenied');
  await stage.until(() => bob.world.checksum() === world.checksum());
  assert.deepEqual(
    [bob.world.get(hero(bob), 'game.Bag').slots, bob.world.get(hero(bob), 'game.Health').current],
    [[1, 2], 10],
  );
});

test('a child whose Position this client writes follows its parent', async (context) => {
  const { stage, ann, bob } = await start(context);
  ann.world.set(hero(ann), Parent, { entity: { value: 2 }, offset: { y: 1 } });
  assert.deepEqual(worldPose(ann.world, hero(ann))?.position, { x: 5, y: 1, z: 0 });
  await stage.until(() => bob.world.get(hero(bob), Position).y === 1);
  assert.deepEqual(bob.world.get(hero(bob), Position), { x: 5, y: 1, z: 0 });
});

test('an empty list in a rule picks nobody, and an unset one everybody', async (context) => {
  const { stage, ann, bob } = await start(context);
  const create = async (anyOf: string[] | undefined) => {
    const components = new Map([[Access.id, Access.encode({ read: { anyOf } })]]);
    return (await stage.settle(bob.world.ask(WorldCommands.CreateEntity, { entity: { components } }))).response;
  };
  const [hidden, shown] = [await create([]), await create(undefined)];
  await stage.until(() => ann.world.entityWith(shown));
  assert.equal(ann.world.entityWith(hidden), undefined);
});

test('an entity that leaves the view is readable for one frame, and its handle is then stale', async (context) => {
  const components = { 'mayfly.Interest': { queries: [{}] }, ...writtenBy('ann', 'mayfly.Interest') };
  const stage = await Stage.start(context, 'game', [
    { id: 1, components },
    { id: 2, components: { 'game.Health': { current: 3 } } },
  ]);
  const ann = await stage.join('ann', { schema });
  await stage.until(() => ann.world.hasAuthority(hero(ann), Interest) && ann.world.entityWith(2));
  const other = ann.world.entityWith(2)!;
  const seen: unknown[] = [];
  ann.addSystem((world) => {
    for (const [entity, { reason }, { current }] of world.query(EntityRemoved, Health))
      seen.push(entity === other, reason, current, world.query(Health).count());
  });
  ann.world.set(hero(ann), Interest, { queries: [{ constraint: { entities: [] } }] });
  await stage.until(() => !other.alive);
  assert.deepEqual(seen, [true, 'OutOfView', 3, 0]);
  assert.throws(() => ann.world.get(other, Health), /stale entity handle/);
});
