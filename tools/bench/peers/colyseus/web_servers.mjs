// Starts the processes of web.mjs, and ends them when it exits.
import assert from 'node:assert/strict';
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { HEALTH, TICK_MS, World } from './workload.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'mayfly-web-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

function own(child) {
  child.on('exit', (code, signal) => assert.fail(`${child.spawnargs[1]} stopped early (${signal ?? code})`));
  process.on('exit', () => child.kill('SIGKILL'));
  return child;
}

export const start = (file, config) =>
  own(
    fork(new URL(file, import.meta.url), [JSON.stringify(config)], {
      env: { NODE_ENV: 'production' },
      stdio: ['ignore', 2, 2, 'ipc'],
    }),
  );
export const reply = async (child) => (await once(child, 'message'))[0];

/** The mover writes every Position. With interest, client i writes the Unit of entity i, and sees what is near it. */
function writeWorldFile(scenario) {
  const { x, z } = new World(scenario);
  const entities = Array.from(x, (_, i) => {
    const writers = { 'mayfly.Position': { write: { any_of: ['worker'] } } };
    const components = {
      'mayfly.Position': { x: x[i], z: z[i] },
      'bench.Unit': { health: HEALTH, name: `e${i}` },
      'mayfly.Access': { components: writers },
    };
    if (scenario.radius && i < scenario.clients) {
      const constraint = { sphere: { radius: scenario.radius, relative: true } };
      writers['bench.Unit'] = { write: { any_of: [`identity:client${i}`] } };
      components['mayfly.Interest'] = { queries: [{ for_writer_of: 'bench.Unit', constraint }] };
    }
    return { id: i + 1, components };
  });
  writeFileSync(join(scratch, 'world.json'), JSON.stringify({ entities }));
  return join(scratch, 'world.json');
}

export function startMayflyServer(programs, scenario, precision) {
  const settings = {
    listen: 'ws://127.0.0.1:0',
    schema: fileURLToPath(new URL('../../bench.proto', import.meta.url)),
    world: writeWorldFile(scenario),
    'tick-rate': 1000 / TICK_MS,
    'position-precision': precision,
    'worker-timeout': 60,
    timeout: 60,
    'max-bytes-per-second': 1 << 28,
  };
  const parameters = ['--dev', ...Object.entries(settings).map(([flag, value]) => `--${flag}=${value}`)];
  const server = own(spawn(join(programs, 'mayfly-server'), parameters, { stdio: ['ignore', 2, 'pipe'] }));
  return new Promise((resolve) =>
    createInterface(server.stderr).on('line', (line) => /listening on/.test(line) && resolve(line.split(' ').at(-1))),
  );
}
