import {
  blend,
  deliverWhenDue,
  DueEvents,
  EntityAdded,
  EntityRemoved,
  InputsApplied,
  interpolate,
  Interpolated,
} from '@mayfly/client';
import {
  MissedInputs,
  Parent,
  Position,
  predict,
  Predicted,
  PredictedSpawn,
  Quat,
  rotationAbout,
} from '@mayfly/client';
import { Angle, Spawned, SpawnOrigin, Steered, type Init } from '@mayfly/client';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dropped, Input, schema, Steering } from './generated/own/own.mayfly.js';
import type { Tick } from './generated/wire/mayfly/wire.mayfly.js';
import { forSeeds } from './support/random.js';
import { added, refreshed, Script } from './support/script.js';

const near = (actual: number, expected: number, tolerance = 1e-6): void =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
const moveTo = (centimetres: number, place = 0) => refreshed(Position.id, place, [centimetres, 0, 0]);
const shownX = ({ client: { world } }: Script, entity = world.entityWith(1)) =>
  world.find(entity, Interpolated(Position))?.x;

function watch(): Script {
  const script = Script.joined(
    'own',
    { addedEntities: [1], components: [added(Position.id, 1, 0, [0, 0, 0])] },
    { schema },
  );
  interpolate(script.client, Position, { teleports: { fartherThan: 3 } });
  script.frame();
  return script;
}

test('steady movement over a jittery link is drawn at the view tick, and a teleport never halfway', () =>
  forSeeds(5, (random) => {
    const script = watch();
    const { serverClock } = script.client;
    let last = 0;
    for (let frame = 2; frame < 400; frame++) {
      // Ticks are up to three frames late, and tick 300 jumps by 100 m.
      for (const due = frame - random.below(4); script.tickNumber < due;)
        script.tick({ components: [moveTo(10 * script.tickNumber + (script.tickNumber >= 299 ? 10_000 : 0))] });
      script.frame();
      const [x, view] = [shownX(script)!, serverClock.viewTick];
      if (frame > 100) near(x, view >= 299 && view < 300 ? 29.8 : (view - 1) / 10 + (view >= 300 ? 100 : 0));
      if (frame > 100) assert.ok(x >= last && serverClock.delay < 0.1);
      last = x;
    }
  }));

test('appearing, an event and vanishing are drawn at their ticks', () => {
  const script = watch();
  const { world, serverClock } = script.client;
  deliverWhenDue(script.client, Dropped);
  const special = new Map<number, Init<Tick>>([
    [20, { addedEntities: [2], components: [added(Position.id, 2, 1, [0, 0, 0])] }],
    [30, { events: [{ entity: 2, component: Dropped.componentId, event: Dropped.id }], deletedEntities: [2] }],
  ]);
  const dueAt: number[] = [];
  let lingered = 0;
  while (script.tickNumber < 50) {
    script.tick(special.get(script.tickNumber + 1));
    script.frame(() => {
      const [bullet] = [...world.query(Interpolated(Position))].find(([{ id }]) => id === 2n) ?? [];
      assert.equal(bullet !== undefined, serverClock.viewTick >= 20 && serverClock.viewTick < 30);
      if (bullet?.alive === false) lingered++;
      world.query(DueEvents(Dropped)).each(() => dueAt.push(Math.floor(serverClock.viewTick)));
    });
  }
  assert.deepEqual([dueAt, lingered > 0, world.query().count()], [[30], true, 2]);
});

test('a child is drawn in its place on its parent', () => {
  const script = watch();
  const { world } = script.client;
  const one = new Uint32Array(Float32Array.of(1).buffer)[0]!;
  script.tick({ addedEntities: [2], components: [added(Parent.id, 2, 0, [1, one, ...Array<number>(10).fill(0)])] });
  for (let tick = 0; tick < 40; tick++) {
    script.tick({ components: [moveTo(10 * tick)] });
    script.frame();
    if (tick > 10) near(shownX(script, world.entityWith(2))!, shownX(script)! + 1);
  }
  assert.ok(shownX(script)! > 3);
});

test('rotations blend the short way round', () => {
  near(Math.abs(blend(Angle, { radians: 3 }, { radians: -3 }, 0.5).radians), Math.PI);
  const turn = (radians: number): Quat => rotationAbout({ x: 0, y: 1, z: 0 }, radians);
  near(blend(Quat, turn(0.2), turn(2 * Math.PI - 0.6), 0.5).y, turn(-0.2).y);
});

/** The server runs each input five ticks after it was sent. `serverStep` returns how far an input moves the player. */
function steer(
  input: (frame: number) => Init<Input>,
  serverStep: (input: Input) => { moves: number; more?: Init<Tick>; drops?: true },
) {
  const components = [added(Position.id, 1, 0, [0, 0, 0]), added(Steering.id, 1, 0, [])];
  const authorityChanges = [{ entity: 1, component: Steering.id, state: 1, epoch: 1 }];
  const script = Script.joined('own', { addedEntities: [1], components, authorityChanges }, { schema });
  let [frame, effects, centimetres] = [0, 0, 0];
  interpolate(script.client, Position);
  const system = predict(script.client, {
    input: Input,
    state: [Position],
    read: () => input(frame),
    step(step, { run, fire }, position) {
      position.x += run * 25 * step.dt;
      step.once(() => effects++);
      if (fire) step.spawn(Position.of(position));
    },
  });
  const next = <T>(read?: () => T): T => {
    const emission = script.frames[frame++ - 5]?.emissions[0];
    const sent = emission && Input.decode(emission.event.payload);
    const { moves = 0, more = {}, drops = false } = sent ? serverStep(sent) : {};
    const payload = InputsApplied.encode({ component: Steering.id, tick: sent?.stamp.tick, count: drops ? 0 : 1 });
    const events = [
      ...(sent ? [{ entity: 1, component: Steered.id, event: InputsApplied.id, payload }] : []),
      ...(more.events ?? []),
    ];
    script.tick({ ...more, components: [{ ...moveTo((centimetres += moves)), ...more.components?.[0] }], events });
    return script.frame(read);
  };
  const { world } = script.client;
  return { script, world, me: world.entityWith(1)!, system, next, effects: () => effects };
}

test('an input shows at once, and a misprediction is replayed and smoothed', () => {
  const { script, world, me, system, next, effects } = steer(
    (frame) => ({ run: frame > 1 ? 1 : 0 }),
    ({ stamp, run }) => ({ moves: stamp.tick === 20n ? 0 : 50 * run }),
  );
  let last = 0;
  next();
  for (let frame = 1; frame <= 100; frame++) {
    next();
    near(world.get(me, Predicted(Position)).value.x, (frame - (frame >= 24 ? 1 : 0)) / 2);
    near(shownX(script)! - last, 0.5, 0.1);
    last = shownX(script)!;
  }
  near(last, 49.5);
  assert.deepEqual([system.corrections, effects(), world.get(me, Position).x], [1, 101, 47]);
});

test("a predicted spawn is taken over by the server's, or removed with the reason", () => {
  const spawn = (tick: bigint): Init<Tick> => ({
    addedEntities: [2],
    components: [added(Position.id, 2, 1, [0, 0, 0])],
    events: [
      {
        entity: 2,
        component: Spawned.id,
        event: SpawnOrigin.id,
        payload: SpawnOrigin.encode({ component: Steering.id, tick }),
      },
    ],
  });
  const { world, me, next } = steer(
    (frame) => ({ fire: frame <= 3 }),
    ({ stamp: { tick } }) => ({ moves: 0, more: tick === 1n ? spawn(tick) : {}, drops: tick === 3n || undefined }),
  );
  const [first] = next(() => world.query(PredictedSpawn).first()!);
  const news: unknown[] = [];
  for (let frame = 0; frame < 10; frame++) {
    next(() => {
      world.query(EntityAdded).each((entity) => news.push(entity === first && entity.id));
      world.query(EntityRemoved).each((_, { reason }) => news.push(reason));
      world.find(me, MissedInputs(Input))?.forEach(({ input, fate }) => news.push([input.stamp.tick, fate]));
    });
  }
  assert.deepEqual(news, [2n, 'Mispredicted', [3n, 'Dropped'], 'InputDropped']);
  assert.deepEqual([world.query(PredictedSpawn).count(), world.hasAuthority(first, Position)], [0, false]);
});
