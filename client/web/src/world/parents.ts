import { UsageError } from '../errors.js';
import { Parent, Position, Rotation, type Quat } from '../generated/mayfly/standard.mayfly.js';
import type { ComponentType, Immutable } from '../schema/types.js';
import type { Entity } from './entity.js';
import { compose, inverse, normalized, noRotation, rotate } from './vectors.js';
import type { World } from './world.js';

const maxParentDepth = 16;

export interface Pose {
  position: Position;
  rotation: Quat;
}

/** The values from which a pose is composed: the world's, or those that are predicted. */
export type FindValue = <T>(entity: Entity, component: ComponentType<T>) => Immutable<T> | undefined;

/** The pose of a child that `link` attaches to a parent with this pose. */
export function place({ position, rotation }: Pose, link: Immutable<Parent>): Pose {
  const { x, y, z } = rotate(rotation, link.offset);
  return {
    position: { x: position.x + x, y: position.y + y, z: position.z + z },
    rotation: compose(rotation, link.rotation),
  };
}

/** Undefined unless the entity follows a parent. The depth is limited, since a write may form a cycle until it is refused. */
export function inheritedPose(world: World, find: FindValue, entity: Entity, depth = 0): Pose | undefined {
  const link = find(entity, Parent);
  const parent = link && !link.ownPosition && depth < maxParentDepth ? world.entityWith(link.entity) : undefined;
  const outer = parent && poseFrom(world, find, parent, depth + 1);
  return outer && place(outer, link!);
}

export function poseFrom(world: World, find: FindValue, entity: Entity, depth = 0): Pose | undefined {
  const inherited = inheritedPose(world, find, entity, depth);
  const position = inherited ? undefined : find(entity, Position);
  return position
    ? { position: { ...position }, rotation: normalized(find(entity, Rotation)?.value ?? noRotation) }
    : inherited;
}

export const valuesOf = (world: World): FindValue => world.find.bind(world) as FindValue;

/** The entity's position and rotation now, including this frame's writes to its ancestors. */
export function worldPose(world: World, entity: Entity): Pose | undefined {
  return poseFrom(world, valuesOf(world), entity);
}

/** Undefined unless this client has the entity's parent. */
export function parentOf(world: World, child: Entity): Entity | undefined {
  const link = world.find(child, Parent);
  return link && world.entityWith(link.entity);
}

/** It scans every Parent in the world. */
export function childrenOf(world: World, parent: Entity): Entity[] {
  const { id } = parent;
  return [...world.query(Parent)].filter(([, link]) => id !== 0n && link.entity.value === id).map(([child]) => child);
}

/** A Parent that leaves the child where it is. */
export function parentInPlace(world: World, child: Entity, parent: Entity): Parent {
  const inner = worldPose(world, child);
  const outer = worldPose(world, parent);
  if (!inner || !outer) throw new UsageError('parentInPlace() needs two entities that have a Position');
  if (parent.id === 0n) throw new UsageError('a local entity cannot be a parent');
  const back = inverse(outer.rotation);
  const along = (axis: 'x' | 'y' | 'z'): number => Math.fround(inner.position[axis] - outer.position[axis]);
  const offset = rotate(back, { x: along('x'), y: along('y'), z: along('z') });
  return Parent.create({ entity: { value: parent.id }, offset, rotation: compose(back, inner.rotation) });
}

/** The server cannot move a child whose Position or Rotation this client writes. */
export function placeHeldChildren(world: World): void {
  const { channels } = world.core;
  if (channels.component(Parent).values.size === 0) return;
  const inherited = (type: ComponentType): [Entity, Pose][] =>
    channels
      .component(type)
      .authority.entities()
      .flatMap((entity): [Entity, Pose][] => {
        const pose = entity.record && inheritedPose(world, valuesOf(world), entity);
        return pose ? [[entity, pose]] : [];
      });
  for (const [entity, { position }] of inherited(Position)) Object.assign(world.write(entity, Position), position);
  for (const [entity, { rotation }] of inherited(Rotation))
    Object.assign(world.write(entity, Rotation).value, rotation);
}
