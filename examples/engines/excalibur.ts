// The arena's entities as Excalibur actors, which blink when they are hit.
import { Client, ReceivedEvents } from '@mayfly/client';
import { SceneAdapter } from '@mayfly/client/excalibur';
import * as ex from 'excalibur';
import { Damaged, Player, schema } from '../arena/web/generated/arena.mayfly.js';

const url = new URLSearchParams(location.search).get('server') ?? 'ws://127.0.0.1:7777';

const client = new Client({ url, schema, joinPayload: 'ann' });
const engine = new ex.Engine();
const adapter = new SceneAdapter(client, engine.currentScene, {
  plane: 'xz',
  pixelsPerUnit: 10,
  createActor: (entity) =>
    client.world.has(entity, Player) ? new ex.Actor({ radius: 7, color: ex.Color.Orange }) : undefined,
});
void client.connect();
void engine.start();

const Hits = adapter.component(ReceivedEvents(Damaged));

class Blinks extends ex.System {
  readonly systemType = ex.SystemType.Update;
  readonly hit = engine.currentScene.world.query([Hits, ex.ActionsComponent]);

  onUpdate(): void {
    for (const actor of this.hit.entities) actor.get(ex.ActionsComponent).blink(50, 50, actor.get(Hits).value.length);
  }
}
engine.currentScene.world.add(new Blinks());
engine.currentScene.camera.pos = ex.Vector.Zero;
