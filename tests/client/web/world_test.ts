// Run it under tests/world/with_services.sh.
import { Connected, Disconnected, EntityRemoved, Position, type Client, type Entity } from '@mayfly/client';
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { schema } from './generated/game/game.mayfly.js';
import { descriptorsFile } from './support/paths.js';
import { scratchFolder, Stage, startProgram, writtenBy } from './support/servers.js';

const at = (x: number): object => ({ 'mayfly.Position': { x, y: 0, z: 0 } });
const trees = [50, 150, 250, 350, 450, 550].map((x) => ({ components: at(x) }));
const hero = { components: { ...at(10), 'mayfly.Persistent': {}, ...writtenBy('ann', 'mayfly.Position') } };

test('a client walks across the servers of a world file, and joins another when its own is killed', async (context) => {
  const file = join(scratchFolder(context), 'world.json');
  writeFileSync(file, JSON.stringify({ entities: [hero, ...trees] }));
  const services = [`--cluster=${process.env.WORLD_CLUSTER}`, `--store=${process.env.WORLD_STORE}`];
  const flags = ['--dev', `--schema=${descriptorsFile('game')}`, `--world=${file}`, '--cell-size=100', ...services];
  const stage = new Stage();
  stage.server = await startProgram(context, 'mayfly-server', flags);
  const other = await startProgram(context, 'mayfly-server', flags);
  // The first hands cells to the second.
  await sleep(2500);

  const ann = await stage.join('ann', { schema });
  const bob = await stage.join('bob', { schema, url: other.url });
  context.after(() => stage.clients.forEach((client) => client.disconnect()));
  const news: string[] = [];
  ann.addSystem((world) => {
    world.query(EntityRemoved).each(() => news.push('removed'));
    world.query(Disconnected).each((_, { reason }) => news.push(reason));
    world.query(Connected).each(() => news.push('connected'));
  });
  const heroOf = (client: Client): Entity => client.world.entityWith(1)!;
  const writes = (): boolean => heroOf(ann) && ann.world.hasAuthority(heroOf(ann), Position);
  const walkTo = async (x: number): Promise<void> => {
    ann.world.write(heroOf(ann), Position).x = x;
    await stage.until(() => bob.world.get(heroOf(bob), Position).x === x);
  };
  await stage.until(writes);
  for (let x = 20; x <= 590; x += 30) await walkTo(x);
  assert.equal(news.join(), '');
  assert.equal(bob.world.query(Position).count(), 1 + trees.length);

  await stage.server.stop('SIGKILL');
  await stage.until(() => news.includes('connected') && ann.world.query(Position).count() > trees.length && writes());
  assert.equal(
    news.find((each) => each !== 'removed'),
    'SessionLost',
  );
  await walkTo(33);
  assert.deepEqual(ann.world.toJson(), bob.world.toJson());
});
