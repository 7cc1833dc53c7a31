import { Changed, CommandRequests, EntityAdded, EntityRemoved, ReceivedEvents, ReceivedUpdates } from '@mayfly/client';
import type { ClientOptions } from '@mayfly/client';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Bag, Commands, Damaged, Health, schema } from './generated/game/game.mayfly.js';
import { Hello, Receipt } from './generated/wire/mayfly/wire.mayfly.js';
import { added, Kind, refreshed, Script, text } from './support/script.js';

const minute = 60_000;
const empty = new Uint8Array();
const bagWith = (key: string): Uint8Array[] => [empty, empty, Bag.encode({ items: new Map([[key, 1]]) }), empty, empty];
const hit = (entity: number, amount: number) => ({
  entity,
  component: Health.id,
  event: Damaged.id,
  payload: Damaged.encode({ amount }),
});

/** The game has run its last frame, and timers now fire once a minute. */
function hide(options: ClientOptions = {}): Script {
  const components = [added(Health.id, 1, 0, [0, 0, 0]), added(Bag.id, 1, 0, [0], bagWith('first'))];
  const script = Script.joined('game', { addedEntities: [1], components }, { schema, ...options });
  script.clock.shortestDelayMs = minute;
  return script;
}

function memory(): number {
  gc!();
  return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;
}

test('half an hour of changes takes no more memory, and the next frame has the net change and every event', () => {
  const script = hide();
  const play = (tick: number): void => {
    // Each tick spawns an entity and deletes the one before.
    const health = {
      ...refreshed(Health.id, 0, [tick, 0, 0]),
      ...added(Health.id, tick, 1 + (tick % 2), [tick, 0, 0]),
    };
    const components = [health, refreshed(Bag.id, 0, [0], bagWith(`key ${tick}`))];
    const events = tick % 10_000 === 0 ? [hit(tick, tick), hit(1, tick)] : [];
    script.clock.advance(50);
    script.tick({ addedEntities: [tick], components, events, deletedEntities: tick === 2 ? [] : [tick - 1] });
  };
  for (let tick = 2; tick <= 6000; tick++) play(tick);
  const before = memory();
  for (let tick = 6001; tick <= 36_000; tick++) play(tick);
  assert.ok(memory() - before < 2 << 20, `memory grew by ${memory() - before} bytes`);

  const times = [...script.link.sent.map(({ at }) => at), script.clock.now()];
  assert.ok(
    times.every((at, index) => at - (times[index - 1] ?? 0) <= 2550),
    'the server would have timed out',
  );
  script.frame((world) => {
    const hero = world.entityWith(1)!;
    assert.equal(world.get(hero, Changed(Health)).current, 36_000);
    const updates = world.get(hero, ReceivedUpdates(Bag));
    assert.ok(updates.length < 1000 && world.query(EntityAdded).count() < 1000);
    const keys = new Set(['first']);
    for (const { set, erased } of updates.map(({ changes }) => changes.items!)) {
      for (const key of erased) assert.ok(keys.delete(key));
      for (const key of set.keys()) keys.add(key);
    }
    assert.deepEqual([...keys], ['key 36000']);
    assert.deepEqual(
      world.get(hero, ReceivedEvents(Damaged)).map(({ amount }) => amount),
      [10_000, 20_000, 30_000],
    );
    const lastHits = [...world.query(EntityAdded, EntityRemoved, ReceivedEvents(Damaged), Health)];
    assert.deepEqual(
      lastHits.map(([, , , [event], health]) => event!.amount + health.current),
      [20_000, 40_000, 60_000],
    );
    assert.deepEqual(
      [...world.query(Health)].map(([{ id }]) => id),
      [1n, 36_000n],
    );
  });
  assert.deepEqual([script.ends, script.links.length], [[], 1]);
});

test('at the limit on waiting events the client disconnects, and still delivers those that it has taken', () => {
  const script = hide({ maxQueuedBytes: 1 << 20 });
  let sent = 0;
  for (; !script.link.isClosed; script.clock.advance(20)) script.tick({ events: [hit(1, sent++)] });
  const amounts = script.frame((world) =>
    world
      .query(ReceivedEvents(Damaged))
      .first()![1]
      .map(({ amount }) => amount),
  );
  assert.deepEqual(amounts, [...Array(sent).keys()]);
  assert.deepEqual(
    [script.ends.map(({ reason }) => reason), script.link.sent.at(-1)!.kind],
    [['LimitExceeded'], Kind.Goodbye],
  );
});

test('a request that has timed out while the tab was hidden is never started', () => {
  const script = hide({ maxUnreadBytes: 0 });
  const request = { entity: 1, component: Health.id, command: Commands.Heal.id, epoch: 7 };
  script.clock.advance(2000);
  script.tick({
    authorityChanges: [{ entity: 1, component: Health.id, state: 1, epoch: 7 }],
    requests: [3000, 9000].map((deadlineMs, id) => ({
      ...request,
      id,
      deadlineMs,
      payload: Commands.Heal.request.encode({ value: deadlineMs }),
    })),
  });
  script.clock.advance(2000);
  const shown = script.frame((world) => world.query(CommandRequests(Commands.Heal)).first()![1]);
  assert.deepEqual(
    shown.map(({ payload }) => payload.value),
    [9000],
  );
});

test('a thawed page waits for what has arrived before it takes the server for dead', () => {
  const script = hide();
  script.clock.shortestDelayMs = 0;
  script.clock.freeze(10 * minute);
  script.frame();
  script.tick();
  script.clock.advance(5000);
  script.frame();
  assert.deepEqual([script.client.state, script.links.length], ['Connected', 1]);
});

test('a dead server is noticed even with one timer a minute, and the session resumes', () => {
  const script = hide();
  while (script.links.length === 1) script.clock.advance(1000);
  assert.ok(script.clock.now() <= 2 * minute + 2000);
  assert.ok(Hello.decode(script.link.sent[0]!.body).resume.receivedBytes > 0n);
  script.link.events.data(text('MFLY'));
  script.send(Kind.Resumed, Receipt.encode({}));
  script.tick({ components: [refreshed(Health.id, 0, [9, 0, 0])] });
  assert.equal(
    script.frame((world) => world.query(Changed(Health)).first()![1].current),
    9,
  );
  assert.deepEqual(script.ends, []);
});

test('a new session that starts while the tab is hidden cannot fill memory, and is joined again afterwards', () => {
  const script = hide();
  script.link.events.close('cut');
  script.welcome('game');
  const events = [{ payload: new Uint8Array(1 << 20) }];
  for (; !script.link.isClosed; script.clock.advance(1000)) script.tick({ events });
  assert.ok(script.tickNumber < 20);
  script.frame();
  assert.equal(Hello.decode(script.link.sent[0]!.body).rejoins, true);
  script.welcome('game');
  script.tick({ synchronized: true });
  script.frame();
  assert.deepEqual([script.ends.map(({ reason }) => reason), script.client.state], [['SessionLost'], 'Connected']);
});
