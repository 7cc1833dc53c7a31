// The worker of web.mjs: it plays the workload on a stock Mayfly server, one step for each server tick.
import { Client, Position, webSocketNetwork } from '@mayfly/client';
import { receive } from './child.mjs';
import { WARMUP_TICKS, World } from './workload.mjs';

const { scenario, ticks, url } = JSON.parse(process.argv[2]);
const simulation = new World(scenario);

let onMessage = () => {};
const sockets = webSocketNetwork();
const network = {
  connect: (address, events) =>
    sockets.connect(address, {
      ...events,
      data(bytes) {
        events.data(bytes);
        onMessage();
      },
    }),
};
const client = new Client({ url, network, joinPayload: 'mover worker', timeoutMs: 60_000 });
const { world } = client;
await client.runUntil(() => client.synchronized && world.query(Position).count() === simulation.count);
const entities = Array.from(simulation.x, (_, i) => world.entityWith(i + 1));
await client.runUntil(() => entities.every((entity) => world.hasAuthority(entity, Position)));
process.send('ready');
await receive();

// The server acknowledges each frame with a tick, so waiting for that puts each step in a tick of its own.
let lastTick = -1;
let step = 0;
onMessage = () => {
  client.beginFrame();
  if (client.serverTick !== lastTick && step < WARMUP_TICKS + ticks) {
    simulation.step(step);
    for (let i = simulation.firstMover(step); i < simulation.count; i += simulation.stride) {
      const position = world.write(entities[i], Position);
      position.x = simulation.x[i];
      position.z = simulation.z[i];
    }
    step++;
  } else if (client.serverTick !== lastTick) {
    process.send(client.serverTick);
  }
  lastTick = client.serverTick;
  client.endFrame();
};
onMessage();
