// The part of a player's step that boards, drives and leaves a car, as in car.cpp.
import { childrenOf, Parent, Position, rotate, Rotation, With } from '@mayfly/client';
import type { Entity, Immutable, InputStep } from '@mayfly/client';
import { Car, type Input } from './generated/arena.mayfly.js';
import { atMostOne, carRadius, carSpeed, distance, facing, lengthOf, scaled, type Point } from './rules.js';
import { slide } from './walls.js';

/** Along the car's x axis. The driver's comes first. */
const seats = [Math.fround(0.7), Math.fround(-0.7)];
const boardingRange = 3;
const acceleration = 12;
const turnRate = 3;

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

function findSeat(step: InputStep, position: Point): Parent {
  for (const [car] of step.world.query(With(Car))) {
    if (distance(position, step.find(car, Position)!) > boardingRange) continue;
    const taken = childrenOf(step.world, car).map((rider) => step.find(rider, Parent)!.offset.x);
    const x = seats.find((seat) => !taken.includes(seat));
    if (x !== undefined) return Parent.create({ entity: { value: car.id }, offset: { x }, ownLifetime: true });
  }
  return Parent.create();
}

function drive(step: InputStep, car: Entity, way: Point): void {
  const [position, rotation, engine] = [step.write(car, Position), step.write(car, Rotation), step.write(car, Car)];
  if (!position || !rotation || !engine) return;
  const { dt } = step;
  let forward: Point = rotate(rotation.value, { x: 1, y: 0, z: 0 });
  if (lengthOf(way) > 0) {
    const wanted = Math.atan2(forward.x * way.z - forward.z * way.x, forward.x * way.x + forward.z * way.z);
    const turn = clamp(wanted, -turnRate * dt, turnRate * dt);
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    forward = { x: forward.x * cos - forward.z * sin, z: forward.x * sin + forward.z * cos };
    rotation.value = facing(forward);
  }
  const { speed } = engine;
  engine.speed = Math.fround(clamp(lengthOf(way) * carSpeed, speed - 2 * acceleration * dt, speed + acceleration * dt));
  Object.assign(position, slide(step.world, position, carRadius, scaled(forward, engine.speed * dt)));
}

/** Returns whether the player is in a car. */
export function ride(step: InputStep, input: Immutable<Input>, position: Position, seat: Parent): boolean {
  const car = step.world.entityWith(seat.entity);
  if (!car) {
    if (input.board) Object.assign(seat, findSeat(step, position));
    return seat.entity.value !== 0n;
  }
  const drives = seat.offset.x === seats[0];
  if (input.board) {
    const engine = drives ? step.write(car, Car) : undefined;
    if (engine) engine.speed = 0;
    Object.assign(seat, Parent.create());
    return false;
  }
  if (drives) drive(step, car, atMostOne(input.run));
  return true;
}
