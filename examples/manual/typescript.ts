import { Changed, Client, CommandRequests, ComponentAdded, interpolate, Interpolated } from '@mayfly/client';
import { localComponent, Position, predict, ReceivedEvents, ReceivedUpdates, Write, type Entity } from '@mayfly/client';
import { Damaged, Health, HealthCommands, Input, Rocket, schema } from './generated/game.mayfly.js';

declare function setHealthBar(entity: Entity, health: number): void;
declare function showHit(entity: Entity, amount: number): void;
declare function drawAt(image: HTMLImageElement, position: Readonly<Position>): void;
declare const gamepad: { run: number; fire: boolean };

export async function play(): Promise<void> {
  const client = new Client({ url: 'ws://127.0.0.1:7777', schema });
  client.addSystem((world) => {
    for (const [entity, , health] of world.query(ComponentAdded(Health), Health)) setHealthBar(entity, health.current);
    for (const [entity, health] of world.query(Changed(Health))) setHealthBar(entity, health.current);
    for (const [entity, hits] of world.query(ReceivedEvents(Damaged))) {
      for (const hit of hits) showHit(entity, hit.amount);
    }
  });
  await client.run();
}

export async function look(): Promise<void> {
  const client = new Client({ url: 'ws://127.0.0.1:7777' });
  await client.connect();
  client.step();
  console.log(client.world.toJson());
  for (const [entity, health] of client.world.query('game.Health')) console.log(entity.id, health.current);
  client.disconnect();
}

export function logUpdates(client: Client): void {
  client.addSystem((world) => {
    for (const [entity, updates] of world.query(ReceivedUpdates(Health))) {
      for (const { serverTick, changes } of updates) console.log(entity.id, serverTick, changes.buffs?.erased);
    }
  });
}

export async function heal(client: Client, target: Entity): Promise<void> {
  // The client that writes a Health answers.
  client.addSystem((world) => {
    for (const [, requests, health] of world.query(CommandRequests(HealthCommands.Heal), Write(Health))) {
      for (const { payload, respond } of requests) {
        health.current = Math.min(health.current + Math.max(payload.amount, 0), 100);
        respond({ current: health.current });
      }
    }
  });

  // Any client asks.
  const { ok, response, message } = await client.world.ask(HealthCommands.Heal, target, { amount: 5 });
  console.log(ok ? response.current : message);
}

export function hideLatency(client: Client): void {
  interpolate(client, Position, { teleports: { fartherThan: 3 } });
  predict(client, {
    input: Input,
    state: [Position],
    read: () => ({ run: gamepad.run, fire: gamepad.fire }),
    step(step, input, position) {
      position.x += input.run * 8 * step.dt;
      if (input.fire) step.spawn(Rocket.of({ velocity: { x: 20 } }), Position.of(position));
    },
  });

  const Sprite = localComponent<HTMLImageElement>('Sprite');
  client.addSystem({
    update: (world) => world.query(ComponentAdded(Position)).each((entity) => world.add(entity, Sprite, new Image())),
    draw: (world) => world.query(Sprite, Interpolated(Position)).each((_, image, shown) => drawAt(image, shown)),
  });
}
