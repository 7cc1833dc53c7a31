// The arena's players as Crafty entities. It needs no generated types.
import {
  Client,
  ComponentAdded,
  EntityRemoved,
  interpolate,
  Interpolated,
  localComponent,
  Position,
} from '@mayfly/client';
import 'craftyjs/dist/crafty.js';

const { Crafty } = window;
const url = new URLSearchParams(location.search).get('server') ?? 'ws://127.0.0.1:7777';

const client = new Client({ url, joinPayload: 'bob' });
const { world } = client;
const Sprite = localComponent('Sprite');
interpolate(client, Position);
client.connect();

Crafty.init(520, 520);
Crafty.bind('EnterFrame', () => client.beginFrame());
Crafty.bind('UpdateFrame', () => {
  for (const [entity] of world.query(ComponentAdded('arena.Player')))
    world.add(entity, Sprite, Crafty.e('2D, DOM, Color').attr({ w: 14, h: 14 }).color('orange'));
  for (const [, sprite, { x, z }] of world.query(Sprite, Interpolated(Position)))
    sprite.attr({ x: 253 + 10 * x, y: 253 + 10 * z });
  for (const [, sprite] of world.query(Sprite, EntityRemoved)) sprite.destroy();
});
Crafty.bind('ExitFrame', () => client.endFrame());
