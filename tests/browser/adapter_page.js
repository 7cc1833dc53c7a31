// The part of engines_test.js that runs in the page. A worker changes the world, and the test steps the engine.
import * as mayfly from '@mayfly/client';
import { Replicated, SceneAdapter } from '@mayfly/client/excalibur';
import * as ex from 'excalibur';
import { Damaged, Health, schema } from '../../examples/arena/web/generated/arena.mayfly.js';

const { Position, Rotation, WorldCommands } = mayfly;

// WebGL in software is too slow for this many frames.
ex.Flags.useCanvasGraphicsContext();

/** Returns what Excalibur's systems have seen. */
window.runStory = async (url, interpolation) => {
  const engine = new ex.Engine({ width: 64, height: 64, suppressConsoleBootMessage: true });
  await engine.start();
  const clock = engine.debug.useTestClock();
  const scene = engine.currentScene;

  const worker = new mayfly.Client({ url, schema, joinPayload: 'sim worker' });
  const client = new mayfly.Client({ url, schema, joinPayload: 'ann' });
  const runUntil = async (isDone) => {
    for (let count = 0; !isDone(); count++) {
      if (count === 2000) throw new Error(`this never held: ${isDone}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
      worker.step();
      clock.step(5);
    }
  };
  const ask = async (command, payload) => {
    let outcome;
    worker.world.ask(command, payload).then((response) => (outcome = response));
    await runUntil(() => outcome);
    if (!outcome.ok) throw new Error(outcome.message);
    return outcome.response;
  };
  const create = (...parts) => {
    const components = new Map(parts.map(({ type, value }) => [type.id, type.encode(value)]));
    return ask(WorldCommands.CreateEntity, { entity: { components } });
  };

  await Promise.all([worker.connect(), client.connect()]);
  worker.step();
  const early = await create(
    Position.of({ x: 1, y: 2 }),
    Rotation.of({ value: mayfly.rotationAbout({ x: 0, y: 0, z: 1 }, 1) }),
  );
  await runUntil(() => (client.step(), client.world.entityWith(early)));

  const adapter = new SceneAdapter(client, scene, { pixelsPerUnit: 10, interpolation });
  const { ComponentAdded, ComponentRemoved, Disconnected, EntityRemoved, ReceivedEvents, ReceivedUpdates } = mayfly;
  const terms = {
    added: ComponentAdded(Health),
    updated: ReceivedUpdates(Health),
    hit: ReceivedEvents(Damaged),
    lost: ComponentRemoved(Health),
    removed: EntityRemoved,
    disconnected: Disconnected,
  };
  const seen = [];
  class Watcher extends ex.System {
    constructor(systemType) {
      super();
      this.systemType = systemType;
    }

    onUpdate() {
      for (const [name, term] of Object.entries(terms)) {
        const type = adapter.component(term);
        for (const actor of scene.world.query([type]).entities) {
          const value = JSON.stringify(actor.get(type).value, (key, item) =>
            ['serverTick', 'by'].includes(key) ? undefined : item,
          );
          seen.push(`${this.systemType} ${name} ${value}`);
        }
      }
    }
  }
  for (const term of Object.values(terms)) adapter.component(term);
  for (const systemType of [ex.SystemType.Update, ex.SystemType.Draw]) scene.world.add(new Watcher(systemType));
  const Life = adapter.component(Health);
  const actorOf = (id) => adapter.actorOf(client.world.entityWith(id));

  await runUntil(() => actorOf(early)?.graphics.isVisible);
  const { pos, rotation } = actorOf(early);
  seen.push(`early at ${pos.x},${pos.y} turned ${rotation.toFixed(2)}`);

  // It arrives in frames that the adapter does not run.
  let missed;
  const values = new Map([[Position.id, Position.encode({})]]);
  worker.world.ask(WorldCommands.CreateEntity, { entity: { components: values } }).then((reply) => (missed = reply));
  while (!missed || !client.world.entityWith(missed.response)) {
    await new Promise((resolve) => setTimeout(resolve, 5));
    worker.step();
    client.step();
  }
  await runUntil(() => actorOf(missed.response));
  await ask(WorldCommands.DeleteEntity, missed.response);
  await runUntil(() => seen.at(-1).includes('removed') && seen.pop());

  const late = await create(Position.of({ x: 3 }), Health.of({ current: 9 }));
  await runUntil(() => actorOf(late)?.graphics.isVisible);
  const actor = actorOf(late);
  seen.push(`late at ${actor.pos.x} with ${actor.get(Life).value.current}`);
  await ask(WorldCommands.AssignAuthority, { entity: late, components: [Health.id], to: 'sim' });
  await runUntil(() => worker.world.hasAuthority(worker.world.entityWith(late), Health));
  worker.world.write(worker.world.entityWith(late), Health).current = 4;
  worker.world.emit(worker.world.entityWith(late), Damaged, { amount: 5 });
  await runUntil(() => actor.get(Life).value.current === 4);

  await ask(WorldCommands.DeleteEntity, late);
  await runUntil(() => actor.isKilled);
  const countActors = () => scene.world.query([Replicated, ex.TransformComponent]).entities.length;
  seen.push(`${countActors()} actor left`);
  client.disconnect();
  await runUntil(() => countActors() === 0);

  adapter.dispose();
  clock.step(5);
  seen.push(`${scene.world.entities.length} entities and ${client.systems.length} systems after dispose()`);
  await ask(WorldCommands.DeleteEntity, early);
  worker.disconnect();
  engine.dispose();
  return seen;
};
