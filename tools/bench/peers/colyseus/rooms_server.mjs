// The server process of rooms.mjs.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { LocalDriver, LocalPresence, Room, Server, matchMaker } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { cpuMs, receive } from './child.mjs';
import { HEALTH, MEASURED_TICKS, ROOMS, TICK_MS, WARMUP_TICKS, WORLD_SIZE, World } from './workload.mjs';

const coordinate = () => t.quantized({ min: 0, max: WORLD_SIZE, bits: 16 });
const Entity = schema(
  { x: coordinate(), y: coordinate(), z: coordinate(), health: t.int32(), name: t.string() },
  'Entity',
);
const State = schema({ entities: t.array(Entity) }, 'State');

let hasStarted = false;
let tickCount = 0;

class MatchRoom extends Room {
  autoDispose = false;
  maxClients = ROOMS.seats;
  world = new World(ROOMS);
  tick = 0;

  onCreate() {
    const { x, z } = this.world;
    this.entities = Array.from(x, (_, i) => new Entity({ x: x[i], y: 0, z: z[i], health: HEALTH, name: `e${i}` }));
    this.state = new State();
    this.state.entities.push(...this.entities);
    // In this order, the tick is the only timer that the room runs.
    this.setTimestep(() => this.runTick(), TICK_MS);
    this.patchRate = null;
    this.broadcastPatch();
  }

  runTick() {
    if (!hasStarted || this.tick === WARMUP_TICKS + MEASURED_TICKS) return;
    const { world, entities } = this;
    world.step(this.tick++);
    for (let i = 0; i < world.count; i++) {
      entities[i].x = world.x[i];
      entities[i].z = world.z[i];
    }
    this.broadcastPatch();
    tickCount++;
  }
}

const mib = () => process.memoryUsage.rss() / 2 ** 20;

async function idleCpuMsPerSecond() {
  const before = cpuMs();
  await sleep(2000);
  return (cpuMs() - before) / 2;
}

async function sampleAt(tick) {
  while (tickCount < tick * ROOMS.count) await sleep(TICK_MS);
  return { wallMs: performance.now(), cpuMs: cpuMs(), mib: mib(), tickCount };
}

const http = createServer();
const server = new Server({
  transport: new WebSocketTransport({ server: http, pingInterval: 0 }),
  presence: new LocalPresence(),
  driver: new LocalDriver(),
  gracefullyShutdown: false,
  greet: false,
});
server.define('match', MatchRoom);
await server.listen(0, '127.0.0.1');

await matchMaker.createRoom('match', {});
const oneEmptyRoomCpuMsPerSecond = await idleCpuMsPerSecond();
const before = mib();
for (let room = 1; room < ROOMS.count; room++) await matchMaker.createRoom('match', {});
process.send({
  port: http.address().port,
  rooms: ROOMS.count,
  oneEmptyRoomCpuMsPerSecond,
  emptyRoomsCpuMsPerSecond: await idleCpuMsPerSecond(),
  emptyRoomKiB: ((mib() - before) * 1024) / (ROOMS.count - 1),
});

await receive();
hasStarted = true;
const first = await sampleAt(WARMUP_TICKS);
// Before any room has made its last move.
const last = await sampleAt(WARMUP_TICKS + 0.9 * MEASURED_TICKS);
await sampleAt(WARMUP_TICKS + MEASURED_TICKS);
const ticks = (last.tickCount - first.tickCount) / ROOMS.count;
process.send({
  serverCpuMsPerTick: (last.cpuMs - first.cpuMs) / ticks,
  achievedHz: (1000 * ticks) / (last.wallMs - first.wallMs),
  serverRssMiB: last.mib,
});
