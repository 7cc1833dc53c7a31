// Usage: node movement_test.js BIN_FOLDER. The page's step function agrees with the server's, along walls and in the car.
import assert from 'node:assert/strict';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { Stage } from '../tools/inspector/stage.js';

const stage = new Stage(process.argv[2]);
try {
  buildSync({
    stdin: {
      contents: `export * from '@mayfly/client'; export * from './movement.ts';
        export { Car, Health, Input, Steering, schema } from './generated/arena.mayfly.ts';`,
      resolveDir: fileURLToPath(new URL('../../examples/arena/web', import.meta.url)),
    },
    bundle: true,
    platform: 'node',
    outfile: stage.path('page.cjs'),
  });
  const { default: page } = await import(pathToFileURL(stage.path('page.cjs')));
  const { Authoritative, Car, Health, Input, MissedInputs, Parent, Position, Predicted, Steering, With } = page;

  const flags = [
    '--listen',
    'ws://127.0.0.1:0',
    '--players',
    '1',
    '--npcs',
    '0',
    '--seed',
    '1',
    '--link-delay-ms',
    '30',
  ];
  const { url } = await stage.start(/ws:\S+(?=\n)/, 'arena-server', ...flags);
  const client = new page.Client({ url, joinPayload: 'ann', schema: page.schema });
  const { world } = client;
  const me = () => world.query(Predicted(Position), Predicted(Parent), Authoritative(Steering), With(Health)).first();

  let goal = { x: -4, z: 0 };
  let boards = false;
  const read = () => {
    const at = me()?.[1].value ?? goal;
    const board = boards && !(boards = false);
    return { run: { x: goal.x - at.x, z: goal.z - at.z }, target: { x: 1, z: 2 }, fire: true, launch: true, board };
  };
  const prediction = page.addPrediction(client, read, () => {});
  // On a busy machine inputs come late, and the server's idle steps then differ from the prediction.
  let stalls = 0;
  client.addSystem(() => void (stalls += world.query(MissedInputs(Input)).count()));
  const runFor = (ticks) =>
    client.runUntil(
      (
        (end) => () =>
          client.serverTick >= end
      )(client.serverTick + ticks),
    );
  const carAt = () => world.query(Position, With(Car)).first()[1];

  await client.runUntil(me);
  await runFor(25);
  const settled = prediction.corrections;
  await client.runUntil(() => Math.hypot(me()[1].value.x + 4, me()[1].value.z) < 2);
  boards = true;
  goal = { x: 6, z: 12 };
  await runFor(100);
  assert.notEqual(me()[2].value.entity.value, 0n, 'the player is in the car');
  assert.ok(
    carAt().x > -3 && Math.abs(carAt().z - (7.5 - 1.6)) < 0.02,
    `the car is against a wall, and not at ${JSON.stringify(carAt())}`,
  );
  boards = true;
  goal = { x: 9, z: 12 };
  await runFor(100);
  assert.equal(me()[2].value.entity.value, 0n, 'the player has left the car');
  assert.ok(me()[1].value.z > 8.5, "the player has gone round the wall's corner");
  console.log(`${prediction.corrections - settled} corrections, and ${stalls} frames with missed inputs`);
  assert.ok(prediction.corrections - settled <= 10 * stalls);
  client.disconnect();
} finally {
  await stage.close();
}
