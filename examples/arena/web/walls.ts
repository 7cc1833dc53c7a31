// Circles and rays against the arena's walls, which are upright boxes. The results are those of the server's collision.
import { Position, With, type Entity, type World } from '@mayfly/client';
import { Health, Wall } from './generated/arena.mayfly.js';
import { lengthOf, minus, playerRadius, plus, scaled, type Point } from './rules.js';

const maxPushRounds = 8;

function* boxes(world: World): Generator<{ centre: Point; half: Point }> {
  for (const [, wall, centre] of world.query(Wall, Position)) yield { centre, half: scaled(wall.size, 0.5) };
}

/** How a circle must move to leave a box. `at` is relative to the box's centre. */
function pushOut(at: Point, radius: number, half: Point): Point {
  const [gapX, gapZ] = [Math.abs(at.x) - half.x, Math.abs(at.z) - half.z];
  const outside = { x: Math.max(gapX, 0), z: Math.max(gapZ, 0) };
  const gap = lengthOf(outside);
  const inside = gapX > gapZ ? { x: radius - gapX, z: 0 } : { x: 0, z: radius - gapZ };
  const push = gap > 0 ? scaled(outside, Math.max(radius - gap, 0) / gap) : inside;
  return { x: at.x < 0 ? -push.x : push.x, z: at.z < 0 ? -push.z : push.z };
}

/** Where a circle ends up. No stride is longer than the radius, so none can pass through a wall. */
export function slide(world: World, from: Point, radius: number, stride: Point): Point {
  let at = plus(from, stride);
  for (let round = 0; round < maxPushRounds; round++) {
    const pushes = [...boxes(world)].map(({ centre, half }) => pushOut(minus(at, centre), radius, half));
    const deepest = pushes.reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a), { x: 0, z: 0 });
    if (lengthOf(deepest) === 0) break;
    at = plus(at, deepest);
  }
  return at;
}

// These two return the fraction of `way` at which the ray enters, or 1.

function hitBox(from: Point, way: Point, half: Point): number {
  const spans = (['x', 'z'] as const).map((axis) =>
    [-1, 1].map((side) => (side * half[axis] - from[axis]) / way[axis]),
  );
  const entry = Math.max(...spans.map((span) => Math.min(...span)));
  return entry >= 0 && entry <= Math.min(1, ...spans.map((span) => Math.max(...span))) ? entry : 1;
}

function hitCircle(from: Point, way: Point, radius: number): number {
  const [square, along] = [lengthOf(way) ** 2, -(from.x * way.x + from.z * way.z)];
  const entry = (along - Math.sqrt(along ** 2 - square * (lengthOf(from) ** 2 - radius ** 2))) / square;
  return entry >= 0 && entry < 1 ? entry : 1;
}

/** Where a shot ends. `seenAt` gives each player's place. */
export function followShot(
  world: World,
  from: Point,
  way: Point,
  shooter: Entity | undefined,
  seenAt: (player: Entity) => Point | undefined,
): Point {
  let fraction = 1;
  for (const { centre, half } of boxes(world)) fraction = Math.min(fraction, hitBox(minus(from, centre), way, half));
  for (const [player] of world.query(With(Health))) {
    const there = player === shooter ? undefined : seenAt(player);
    if (there) fraction = Math.min(fraction, hitCircle(minus(from, there), way, playerRadius));
  }
  return plus(from, way, fraction);
}
