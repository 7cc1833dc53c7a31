// The client process of rooms.mjs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@colyseus/sdk';
import { receive } from './child.mjs';
import { MEASURED_TICKS, ROOMS, WARMUP_TICKS, World } from './workload.mjs';

const JOINS_IN_FLIGHT = 100;
// Decoding for all of them would take the core that the server needs.
const DECODING_EVERY = 50;
const ALL_TICKS = WARMUP_TICKS + MEASURED_TICKS;

const endpoint = `http://127.0.0.1:${process.argv[2]}`;
await (await fetch(endpoint)).arrayBuffer(); // Node loads fetch on first use; keep that out of the join time
const sdk = new Client(endpoint);
const clients = [];

async function joinWhileSeatsAreLeft() {
  while (clients.length < ROOMS.count * ROOMS.seats) {
    const client = { decodes: clients.length % DECODING_EVERY === 0, patches: 0 };
    clients.push(client);
    client.room = await sdk.joinOrCreate('match');
    client.room.onLeave((code) => assert.fail(`a client was disconnected (code ${code})`));
    await new Promise((resolve) => client.room.onStateChange.once(resolve));
    const { serializer } = client.room;
    const { patch } = serializer;
    serializer.patch = (bytes, cursor) => {
      client.patches++;
      if (client.decodes) patch.call(serializer, bytes, cursor);
    };
  }
}

const started = performance.now();
await Promise.all(Array.from({ length: JOINS_IN_FLIGHT }, joinWhileSeatsAreLeft));
const joinsPerSecond = (1000 * clients.length) / (performance.now() - started);
process.send({ joinsPerSecond, roomsUsed: new Set(clients.map(({ room }) => room.roomId)).size });

await receive();
while (clients.some((client) => client.patches < ALL_TICKS)) await sleep(10);
const world = new World(ROOMS);
for (let tick = 0; tick < ALL_TICKS; tick++) world.step(tick);
const isInPlace = ({ x, z }, i) => Math.max(Math.abs(x - world.x[i]), Math.abs(z - world.z[i])) < 0.008;
const isRight = ({ entities }) => entities.length === world.count && Array.from(entities).every(isInPlace);
process.send(clients.every(({ decodes, room }) => !decodes || isRight(room.state)));
