// The arena in a browser, on Excalibur. The page's address may have ?server=URL and ?name=NAME.
import { Authoritative, Client, deliverWhenDue, interpolate } from '@mayfly/client';
import { SceneAdapter } from '@mayfly/client/excalibur';
import * as ex from 'excalibur';
import { listenToControls } from './controls.js';
import { Effects } from './effects.js';
import { FlagSystem } from './flag.js';
import { Exploded, schema, Steering, Weapon } from './generated/arena.mayfly.js';
import { Hud } from './hud.js';
import { createActor, createFloor, pixelsPerMetre } from './looks.js';
import { addPrediction } from './movement.js';
import { halfWidth, teleportDistance, weaponRange } from './rules.js';

const query = new URLSearchParams(location.search);
const client = new Client({
  url: query.get('server') ?? 'ws://127.0.0.1:7777',
  joinPayload: query.get('name') ?? `web-${Math.floor(Math.random() * 10_000)}`,
  schema,
});

const engine = new ex.Engine({
  canvasElementId: 'arena',
  displayMode: ex.DisplayMode.FillScreen,
  backgroundColor: ex.Color.fromHex('#10161c'),
  physics: false,
  suppressConsoleBootMessage: true,
});
const scene = engine.currentScene;
const adapter = new SceneAdapter(client, scene, {
  plane: 'xz',
  pixelsPerUnit: pixelsPerMetre,
  interpolation: { teleports: { fartherThan: teleportDistance } },
  createActor: (entity) => createActor(client.world, entity),
});

const effects = new Effects(adapter);
scene.world.add(effects);
scene.add(createFloor());
interpolate(client, Weapon);
deliverWhenDue(client, Exploded);
client.addSystem(new FlagSystem());
client.addSystem(new Hud(client));
const prediction = addPrediction(client, listenToControls(engine, adapter), (from, to) => effects.showShot(from, to));

scene.on('postupdate', () => {
  const me = adapter.actorOf(client.world.query(Authoritative(Steering)).first()?.[0]);
  const { width, height } = engine.screen.resolution;
  scene.camera.pos = me?.get(ex.TransformComponent).pos.clone() ?? ex.Vector.Zero;
  scene.camera.zoom =
    (me ? height / (2 * weaponRange + 6) : Math.min(width, height) / (2 * halfWidth + 14)) / pixelsPerMetre;
});

// For the browser's console.
Object.assign(window, { arena: { client, engine, adapter, prediction } });

// Otherwise the server would keep the player for its grace period.
window.addEventListener('pagehide', () => client.disconnect());
window.addEventListener('pageshow', ({ persisted }) => persisted && void client.connect());
void client.connect();
void engine.start();
