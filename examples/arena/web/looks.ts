// An actor for each kind of entity.
import { Interpolated, parentOf, type Entity, type World } from '@mayfly/client';
import * as ex from 'excalibur';
import { Car, Flag, Health, Launcher, Npc, Player, Rocket, Steering, Wall, Weapon } from './generated/arena.mayfly.js';
import { angleOf, carRadius, fullHealth, halfWidth, playerRadius } from './rules.js';

export const pixelsPerMetre = 24;
export const layers = { floor: 0, walls: 1, npcs: 2, cars: 3, flags: 4, tracers: 5, players: 6, weapons: 7 };

type Context = ex.ExcaliburGraphicsContext;

/** An actor that `draw` draws in metres. */
export function drawnActor(z: number, draw: (pen: Pen, actor: ex.Actor) => void): ex.Actor {
  const actor = new ex.Actor({ z });
  actor.graphics.forceOnScreen = true;
  actor.graphics.onPostDraw = (context) => draw(new Pen(context), actor);
  return actor;
}

class Pen {
  constructor(readonly context: Context) {}

  /** It is centred on x and y. */
  box(color: string, width: number, height: number, x = 0, y = 0): void {
    const corner = ex.vec(x - width / 2, y - height / 2).scale(pixelsPerMetre);
    this.context.drawRectangle(corner, width * pixelsPerMetre, height * pixelsPerMetre, ex.Color.fromHex(color));
  }

  disc(color: string, radius: number): void {
    this.context.drawCircle(ex.Vector.Zero, radius * pixelsPerMetre, ex.Color.fromHex(color));
  }

  /** A line from the centre. */
  ray(color: string, radians: number, length: number, thickness: number): void {
    const end = ex.Vector.fromAngle(radians).scale(length * pixelsPerMetre);
    this.context.drawLine(ex.Vector.Zero, end, ex.Color.fromHex(color), thickness * pixelsPerMetre);
  }
}

export function colorOf(world: World, player: Entity): string {
  const others = ['#ff8a65', '#ba68c8', '#ffd54f', '#81c784', '#f06292', '#a1887f'];
  return world.hasAuthority(player, Steering) ? '#29b6f6' : others[Number(player.id % BigInt(others.length))]!;
}

export function createFloor(): ex.Actor {
  return drawnActor(layers.floor, (pen) => {
    pen.box('#1b2530', 2 * halfWidth, 2 * halfWidth);
    for (let line = -4; line <= 4; line++) {
      pen.box('#263442', 0.08, 2 * halfWidth, (line * halfWidth) / 5, 0);
      pen.box('#263442', 2 * halfWidth, 0.08, 0, (line * halfWidth) / 5);
    }
  });
}

/** A player who has just been hit is white. */
export class Flash extends ex.Component {
  until = 0;
}

function createPlayer(world: World, player: Entity): ex.Actor {
  const flash = new Flash();
  const font = new ex.Font({ size: 14, family: 'system-ui, sans-serif', textAlign: ex.TextAlign.Center });
  const name = new ex.Text({ text: world.get(player, Player).name, color: ex.Color.fromHex('#eceff1'), font });
  const actor = drawnActor(layers.players, (pen, { rotation }) => {
    const share = (world.find(player, Health)?.current ?? 0) / fullHealth;
    if (share <= 0) return;
    pen.context.rotate(-rotation);
    pen.ray('#cfd8dc', world.find(player, Interpolated(Weapon))?.aim.radians ?? 0, playerRadius + 0.5, 0.28);
    pen.disc(performance.now() < flash.until ? '#ffffff' : colorOf(world, player), playerRadius);
    pen.box('#00000099', 2, 0.25, 0, -1.3);
    pen.box(share > 0.4 ? '#66bb6a' : '#ef5350', 2 * share, 0.25, share - 1, -1.3);
    name.draw(pen.context, 0, -2.2 * pixelsPerMetre);
  });
  actor.addComponent(flash);
  return actor;
}

export function createActor(world: World, entity: Entity): ex.Actor | undefined {
  const [wall, rocket] = [world.find(entity, Wall), world.find(entity, Rocket)];
  if (world.has(entity, Player)) return createPlayer(world, entity);
  if (wall) return drawnActor(layers.walls, (pen) => pen.box('#546e7a', wall.size.x, wall.size.z));
  if (rocket) {
    return drawnActor(layers.weapons, (pen) => {
      pen.ray('#ffab40', angleOf(rocket.velocity), -0.9, 0.2);
      pen.disc('#ff5722', 0.25);
    });
  }
  if (world.has(entity, Npc)) {
    return drawnActor(layers.npcs, (pen) => {
      pen.disc('#c6ff0026', 0.5);
      pen.disc('#c6ff00', 0.18);
    });
  }
  if (world.has(entity, Car)) {
    return drawnActor(layers.cars, (pen) => {
      pen.box('#8d6e63', 2 * carRadius, 1.9);
      pen.box('#ffe082', 0.3, 1.5, 1.45);
    });
  }
  if (world.has(entity, Flag)) {
    return drawnActor(layers.flags, (pen, { rotation }) => {
      pen.context.rotate(-rotation);
      pen.box('#eceff1', 0.2, 2, 0, -1);
      pen.box('#ff5252', 1.4, 0.9, 0.8, -1.55);
    });
  }
  if (!world.has(entity, Launcher)) return undefined;
  return drawnActor(
    layers.weapons,
    (pen) => world.has(parentOf(world, entity), Health) && pen.box('#90a4ae', 1.3, 0.35),
  );
}
