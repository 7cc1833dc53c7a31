import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { fight } from './fight.js';

test('three blows kill the monster', { timeout: 30_000 }, async (context) => {
  const server = spawn(process.execPath, ['dist/server.js', 'ws://127.0.0.1:0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  context.after(() => server.kill());
  const [url] = await Promise.race([once(createInterface(server.stdout), 'line'), once(server, 'exit')]);
  assert.equal(server.exitCode, null, 'the server did not start');

  const story: string[] = [];
  await fight(url, (line) => story.push(line));
  assert.deepEqual(story, ['a monster appears with 100 health', 'it has 60 left', 'it has 20 left', 'it dies']);
});
