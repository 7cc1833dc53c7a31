import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { dist, program } from './support/paths.js';
import { startProgram } from './support/servers.js';

test("the example plays the arena against a C++ bot over a bad link, and ends with the server's state", async (context) => {
  const link = ['--link-delay-ms=20', '--link-jitter-ms=10'];
  const server = await startProgram(context, 'arena-server', ['--dev', '--players=2', '--seconds=4', ...link]);
  const run = promisify(execFile);
  const [player] = await Promise.all([
    run(process.execPath, [join(dist, 'examples/typescript/player.js'), server.url], { timeout: 60_000 }),
    run(program('arena-client'), [server.url], { timeout: 60_000 }),
  ]);
  assert.equal(/^state \w+$/m.exec(player.stdout)![0], /^state \w+$/m.exec(await server.output)![0]);
  assert.match(player.stdout, /^a rocket was taken over$/m);
  assert.equal(player.stderr, '');
});
