// What the page and the server agree on, as in rules.h. Distances are in metres, on the x-z plane.
import { rotationAbout, type Entity, type Quat, type World } from '@mayfly/client';
import { Health, Match, Match_Phase } from './generated/arena.mayfly.js';

export const halfWidth = 25;
export const runSpeed = 8;
export const reach = 2;
export const playerRadius = 0.7;
export const teleportDistance = 3;
export const weaponRange = 12;
export const rocketSpeed = 20;
export const blastRadius = 2;
export const carSpeed = 14;
export const carRadius = 1.6;
export const fullHealth = 100;

// In seconds.
export const reloadTime = 0.5;
export const rocketReloadTime = 1.5;
export const gripTime = 1;

export interface Point {
  readonly x: number;
  readonly z: number;
}

export const plus = (from: Point, way: Point, times = 1): Point => ({
  x: from.x + way.x * times,
  z: from.z + way.z * times,
});
export const minus = (to: Point, from: Point): Point => plus(to, from, -1);
export const scaled = ({ x, z }: Point, times: number): Point => ({ x: x * times, z: z * times });
export const lengthOf = ({ x, z }: Point): number => Math.hypot(x, z);
export const distance = (from: Point, to: Point): number => lengthOf(minus(to, from));
export const angleOf = ({ x, z }: Point): number => Math.atan2(z, x);
export const atMostOne = (way: Point): Point => scaled(way, 1 / Math.max(lengthOf(way), 1));

/** The rotation that turns the x axis to this direction on the ground. */
export const facing = (way: Point): Quat => rotationAbout({ x: 0, y: 1, z: 0 }, -angleOf(way));

export const phaseOf = (world: World): Match_Phase => world.query(Match).first()?.[1].phase ?? Match_Phase.WAITING;

export const isStanding = (world: World, player: Entity | undefined): player is Entity =>
  player?.alive === true && world.has(player, Health);
