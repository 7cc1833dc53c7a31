// Runs many small rooms in a server process and a client process, and prints one line of JSON.
import { fork } from 'node:child_process';
import { once } from 'node:events';

function start(file, ...parameters) {
  const child = fork(new URL(file, import.meta.url), parameters, {
    env: { NODE_ENV: 'production' },
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  child.on('exit', (code, signal) => {
    console.error(`${file} stopped early (${signal ?? code})`);
    process.exit(1);
  });
  process.on('exit', () => child.kill('SIGKILL'));
  return child;
}

const reply = async (child) => (await once(child, 'message'))[0];

function ask(child, phase) {
  child.send(phase);
  return reply(child);
}

setTimeout(() => process.exit(1), 300_000);
const server = start('rooms_server.mjs');
const { port, ...empty } = await reply(server);
const clients = start('rooms_clients.mjs', port);
const joins = await reply(clients);
const matches = await ask(server, 'play');
const verified = await ask(clients, 'verify');
console.log(JSON.stringify({ scenario: 'rooms', node: process.version, ...empty, ...joins, ...matches, verified }));
process.exit(verified ? 0 : 1);
