import { Client, Connected, Disconnected, ReceivedEvents, webSocketNetwork } from '@mayfly/client';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { WebSocket } from 'ws';
import { Damaged, Health, schema } from './generated/game/game.mayfly.js';
import * as own from './generated/own/own.mayfly.js';
import { descriptorsFile, program } from './support/paths.js';
import { forSeeds } from './support/random.js';
import { CuttableNetwork, scratchFolder, Stage, startProgram, writtenBy } from './support/servers.js';

const hero = { id: 1, components: { 'game.Health': { current: 5, maximum: 0, shield: 0.35 } } };

function watchConnection(client: Client): string[] {
  const news: string[] = [];
  client.addSystem((world) => {
    world.query(Connected).each((_, { identity }) => news.push(identity.name));
    world.query(Disconnected).each((_, { reason }) => news.push(reason));
  });
  return news;
}

test('connect() and one step give the whole of a large world, with no generated types', async (context) => {
  const entities = Array.from({ length: 20_000 }, (_, index) => ({
    id: String(2n ** 62n + BigInt(index)),
    components: { 'game.Exact': { narrow: 0.1, wide: index / 3, large: String(-(2n ** 63n) + BigInt(index)) } },
  }));
  const stage = await Stage.start(context, 'game', entities, ['--catch-up-rate=2000000']);
  const client = new Client({ url: stage.server.url });
  for (let round = 0; round < 2; round++) {
    await client.connect();
    client.step();
    assert.deepEqual(client.world.toJson(), { entities });
    client.disconnect();
  }
});

test('connect() rejects with the reason, and can be called again', async (context) => {
  const stage = await Stage.start(context, 'game', [hero]);
  const mismatch = /own.Map field 2 \(constructor\) is int32 on the server but string here/;
  await assert.rejects(stage.add('ann', { schema: own.schema }).connect(), {
    name: 'ConnectionError',
    reason: 'SchemaMismatch',
    message: mismatch,
  });

  const gone = await Stage.start(context, 'game');
  await gone.server.stop();
  const client = stage.add('bob');
  const news = watchConnection(client);
  for (let round = 0; round < 2; round++)
    await assert.rejects(client.connect(gone.server.url), { reason: 'ConnectFailed' });
  await client.connect(`tcp://127.0.0.1:1,${gone.server.url},${stage.server.url}`);
  client.step();
  assert.deepEqual([news, client.world.toJson()], [['ConnectFailed', 'bob'], { entities: [hero] }]);
});

test('run() resolves when the server shuts down, and rejects when the client is replaced or a system throws', async (context) => {
  const stage = await Stage.start(context, 'game');
  const [first, second, faulty] = [stage.add('ann'), stage.add('ann'), stage.add('bob')];
  const replaced = assert.rejects(first.run(), { reason: 'Replaced' });
  await first.runUntil(() => first.synchronized);
  const running = second.run();
  await replaced;
  faulty.addSystem(() => assert.fail('a mistake'));
  await assert.rejects(faulty.run(), /a mistake/);
  await second.runUntil(() => second.synchronized);
  void stage.server.stop();
  await running;
});

test('cut links lose and double nothing', (context) =>
  forSeeds(2, async (random) => {
    const stage = await Stage.start(context, 'game', [
      { id: 1, components: { 'game.Health': {}, ...writtenBy('ann', 'game.Health') } },
    ]);
    const networks = [new CuttableNetwork(), new CuttableNetwork()];
    const [ann, bob] = [
      await stage.join('ann', { schema, network: networks[0] }),
      await stage.join('bob', { schema, network: networks[1] }),
    ];
    const [mine, theirs] = [ann.world.entityWith(1)!, bob.world.entityWith(1)!];
    await stage.until(() => ann.world.hasAuthority(mine, Health));
    const heard: number[] = [];
    const news = [ann, bob].map(watchConnection);
    bob.addSystem((world) => world.find(theirs, ReceivedEvents(Damaged))?.forEach(({ amount }) => heard.push(amount)));
    let sent = 0;
    await stage.until(() => {
      ann.world.emit(mine, Damaged, { amount: (ann.world.write(mine, Health).current = sent++) });
      if (random.below(25) === 0) random.pick(networks).cut();
      return networks.every(({ linkCount }) => linkCount > 3);
    });
    await stage.until(() => heard.length >= sent && [ann, bob].every(({ state }) => state === 'Connected'));
    assert.deepEqual(heard, [...Array(sent).keys()]);
    assert.deepEqual([bob.world.get(theirs, Health).current, news], [sent - 1, [[], []]]);
  }));

test('over wss://, a restarted server gives a new session, with the latest token', async (context) => {
  const folder = scratchFolder(context);
  const [certificate, key, secret] = ['cert.pem', 'key.pem', 'secret'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const mayfly = (...flags: string[]): string => execFileSync(program('mayfly'), flags, { encoding: 'utf8' }).trim();
  mayfly('cert', `--cert-file=${certificate}`, `--key-file=${key}`);
  writeFileSync(secret, 'a secret that is long enough for HS256');
  const tokenOf = (name: string): string => mayfly('token', `--token-key-file=${secret}`, '--audience=test', name);
  const flags = [
    `--schema=${descriptorsFile('game')}`,
    '--audience=test',
    `--cert-file=${certificate}`,
    `--key-file=${key}`,
    `--token-key-file=${secret}`,
  ];
  const first = await startProgram(context, 'mayfly-server', ['--listen=wss://127.0.0.1:0', ...flags]);
  const { url } = first;
  const network = webSocketNetwork((address) => new WebSocket(address, { ca: readFileSync(certificate) }));
  await assert.rejects(new Client({ url, token: tokenOf('ann') }).connect(), {
    reason: 'ConnectFailed',
    message: /certificate/,
  });
  await assert.rejects(new Client({ url, network, token: 'forged' }).connect(), { reason: 'Refused' });

  const client = new Client({ url, network, token: tokenOf('ann') });
  context.after(() => client.disconnect());
  const news = watchConnection(client);
  await client.runUntil(() => client.synchronized);
  client.setToken(tokenOf('anne'));
  await first.stop('SIGKILL');
  await startProgram(context, 'mayfly-server', [`--listen=${url}`, ...flags]);
  await client.runUntil(() => news.length === 3);
  assert.deepEqual(news, ['ann', 'SessionLost', 'anne']);
});

test('rooms are created, listed, reserved, joined, resumed and left', async (context) => {
  const stage = await Stage.start(context, 'game', [hero], ['--rooms']);
  const network = new CuttableNetwork();
  const [ann, bob, cid] = [stage.add('ann', { network }), stage.add('bob'), stage.add('cid')];
  const properties = { mode: 'duel', skill: 1.5, ['__proto__']: 'x' };
  const created = await ann.rooms.create({ name: 'Zoë', seats: 2, properties });
  assert.deepEqual(created.properties, properties);
  assert.deepEqual(await bob.rooms.list({ where: { mode: 'duel' }, within: { skill: [1, 2] } }), [created]);
  assert.deepEqual(await bob.rooms.list({ within: { skill: [2, 3] } }), []);

  const seat = await ann.rooms.reserve({ name: 'Zoë', partySize: 2 });
  await assert.rejects(cid.join({ name: 'Zoë' }), { reason: 'ServerFull' });
  await assert.rejects(cid.rooms.reserve({ name: 'nowhere' }), { reason: 'NoSuchRoom' });
  await Promise.all([ann.join(seat), bob.join({ name: 'Zoë', ticket: seat.ticket })]);
  const news = watchConnection(ann);
  ann.step();
  assert.deepEqual([ann.room?.name, ann.world.toJson()], ['Zoë', { entities: [hero] }]);

  network.cut();
  await stage.until(() => ann.state === 'Reconnecting');
  await stage.until(() => ann.state === 'Connected');
  await ann.join({ create: 'Always', isPrivate: true });
  ann.step();
  await cid.join({ code: ann.room!.code.toLowerCase() });
  assert.deepEqual([news, cid.room?.name], [['ann', 'ClientLeft', 'ann'], ann.room!.name]);
});

test('a client with no timers and no frames stays connected', async (context) => {
  const stage = await Stage.start(context, 'game', [hero], ['--timeout=1.2']);
  let messages = 0;
  const counting = webSocketNetwork((url) => new WebSocket(url).on('message', () => messages++));
  const network = new CuttableNetwork();
  const clock = { now: () => performance.now(), setTimer: () => () => {} };
  const client = await stage.join('ann', { clock, network });
  // The server sends a heartbeat at least four times in its timeout, and this client counts them.
  await stage.join('bob', { network: counting });
  await stage.until(() => messages > 14, []);
  client.step();
  assert.deepEqual([client.state, network.linkCount], ['Connected', 1]);
});
