// Usage: server.js [URL]. Prints the URL once clients can play.
import { Authoritative, Client, CommandRequests, Write, type World } from '@mayfly/client';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Died, Health, HealthCommands, schema } from './generated/game.mayfly.js';

function handleAttacks(world: World): void {
  for (const [monster, attacks, health] of world.query(CommandRequests(HealthCommands.Attack), Write(Health))) {
    for (const { payload, respond } of attacks) {
      health.current -= Math.min(Math.max(payload.damage, 0), health.current);
      respond({});
    }
    if (health.current > 0) continue;
    world.emit(monster, Died, {});
    health.current = 100;
  }
}

/** Starts mayfly-server for as long as this process runs, and gives the URL that it listens on. */
function startHost(url: string): Promise<string> {
  const flags = ['--schema', 'game.proto', '--world', 'world.json', '--dev', '--listen', url];
  const host = spawn('mayfly-server', flags, { stdio: ['ignore', 'inherit', 'pipe'] });
  host.on('error', ({ message }) => console.error(`Is mayfly-server on the PATH? ${message}`));
  host.on('close', (status) => process.exit(status ?? 1));
  for (const signal of ['exit', 'SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => host.kill());
  return new Promise((resolve) => {
    createInterface(host.stderr).on('line', (line) => {
      console.error(line);
      const listening = /listening on (\S+)/.exec(line);
      if (listening) resolve(listening[1]);
    });
  });
}

const url = await startHost(process.argv[2] ?? 'ws://127.0.0.1:7777');
const worker = new Client({ url, schema, joinPayload: 'rules worker' });
worker.addSystem(handleAttacks);
await worker.runUntil(() => worker.world.query(Authoritative(Health)).first() !== undefined);
console.log(url);
await worker.run();
