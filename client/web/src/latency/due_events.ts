import type { Client } from '../client/client.js';
import type { System } from '../client/schedule.js';
import type { Value } from '../schema/fields.js';
import type { EventRef } from '../schema/types.js';
import type { Entity } from '../world/entity.js';
import { Disconnected, EventTicks, ReceivedEvents } from '../world/terms.js';

/**
 * Adds a system that delivers each such event again, as `DueEvents(event)`, in the frame in which remote entities are
 * drawn at its tick. Use it for effects that must line up with them, such as an explosion.
 */
export function deliverWhenDue(client: Client, event: EventRef): System {
  const { serverClock } = client;
  const { core } = client.world;
  const received = client.world.query(ReceivedEvents<Value>(event), EventTicks(event));
  let waiting: { entity: Entity; tick: number; value: Value }[] = [];
  return client.addSystem<System>({
    priority: -Infinity,
    runsInEngineLoop: true,
    preupdate(world) {
      for (const [entity, values, ticks] of received)
        values.forEach((value, index) => waiting.push({ entity, tick: ticks[index]!, value }));
      if (waiting.length === 0) return;
      const { due } = core.channels.event(event);
      // The view stops with the connection.
      const viewTick = world.has(world.connection, Disconnected) ? Infinity : serverClock.frameViewTick;
      waiting = waiting.filter(({ entity, tick, value }) => {
        if (entity.index === 0) return false;
        if (tick <= viewTick && !due.find(entity.index)?.push(value)) due.set(entity.index, [value]);
        if (tick > viewTick && !entity.isAlive) core.kept.add(entity);
        return tick > viewTick;
      });
    },
    skip: () => void (waiting = []),
  });
}
