import { Quat, type Parent, type Position, type Rotation, type Vec3 } from '../generated/mayfly/standard.mayfly.js';
import { toInt64 } from '../protobuf/int64.js';
import type { Entity } from '../world/entity.js';
import { place, worldPose, type Pose } from '../world/parents.js';
import { compose, inverse, normalized, noRotation } from '../world/vectors.js';
import type { World } from '../world/world.js';
import { blend } from './blender.js';
import type { ShownValues } from './shown_values.js';

interface Child {
  /** Undefined for an entity that has left its parent, and is still gliding. */
  parent?: Entity | undefined;
  /** Set from a change of parent to the next drawing. */
  leavesFrom?: Pose | undefined;
  /** The jump that the glide hides. */
  offset: Vec3;
  turn: Quat;
  glideLeft: number;
  drawnIn: number;
}

const shownOf = <T>(values: ShownValues, { index }: Entity): T | undefined =>
  values.channel.interpolated.find(index) as T | undefined;

/** Draws each child in its place on its drawn parent, and hides the jump when its parent changes. */
export class ShownChildren {
  readonly #children = new Map<Entity, Child>();
  #drawCount = 0;

  constructor(
    readonly world: World,
    readonly positions: ShownValues,
    readonly rotations: ShownValues,
    readonly links: ShownValues,
    readonly glideTime: number,
  ) {}

  /** Call it after drawing the links, while the others still have the values of the last drawing. */
  followLinks(): void {
    for (const entity of this.links.channel.interpolated.entities()) {
      if (this.#children.has(entity) || !this.#drawnParent(entity)) continue;
      this.#children.set(entity, { offset: { x: 0, y: 0, z: 0 }, turn: noRotation, glideLeft: 0, drawnIn: 0 });
    }
    for (const [entity, child] of this.#children) {
      const parent = this.#drawnParent(entity);
      if (child.parent !== parent) child.leavesFrom = this.#drawnPose(entity);
      child.parent = parent;
    }
  }

  /** Call it after drawing all three. */
  draw(dt: number): void {
    this.#drawCount++;
    for (const [entity, child] of this.#children) this.#place(entity, child, dt);
    for (const [entity, { parent, glideLeft }] of this.#children) {
      if (!parent && !(glideLeft > 0 && this.positions.isShown(entity))) this.#forget(entity);
    }
  }

  clear(): void {
    for (const entity of this.#children.keys()) this.#forget(entity);
  }

  #drawnParent(entity: Entity): Entity | undefined {
    const link = this.links.isShown(entity) ? shownOf<Parent>(this.links, entity) : undefined;
    const parent = link && !link.ownPosition ? this.world.core.entityWith(toInt64(link.entity.value)) : undefined;
    return parent && (parent.isAlive || shownOf(this.positions, parent)) ? parent : undefined;
  }

  #drawnPose(entity: Entity): Pose | undefined {
    const position = shownOf<Position>(this.positions, entity);
    const rotation = shownOf<Rotation>(this.rotations, entity)?.value ?? noRotation;
    return position && { position: { ...position }, rotation: normalized(rotation) };
  }

  /** `depth` is limited, since a server could send a chain of any length. */
  #place(entity: Entity, child: Child, dt: number, depth = 0): void {
    if (child.drawnIn === this.#drawCount || depth > 64) return;
    child.drawnIn = this.#drawCount;
    const { parent, leavesFrom } = child;
    child.leavesFrom = undefined;
    const outer = parent && this.#children.get(parent);
    if (outer) this.#place(parent, outer, dt, depth + 1);
    const parents = parent && (this.#drawnPose(parent) ?? worldPose(this.world, parent));
    const own = !parents && this.positions.isShown(entity) ? this.#drawnPose(entity) : undefined;
    if (own && !this.rotations.isShown(entity)) own.rotation = noRotation;
    const pose = parents ? place(parents, shownOf<Parent>(this.links, entity)!) : own;
    if (!pose) return;

    if (leavesFrom) this.#startGlide(entity, child, leavesFrom, pose);
    else child.glideLeft = Math.max(child.glideLeft - dt, 0);
    if (child.glideLeft > 0) {
      const left = child.glideLeft / this.glideTime;
      const eased = left * left * (3 - 2 * left);
      for (const axis of ['x', 'y', 'z'] as const) pose.position[axis] += child.offset[axis] * eased;
      pose.rotation = compose(blend(Quat, noRotation, child.turn, eased), pose.rotation);
    }
    Object.assign(this.positions.show(entity), pose.position);
    Object.assign(this.rotations.show(entity).value as Quat, pose.rotation);
  }

  #startGlide(entity: Entity, child: Child, from: Pose, to: Pose): void {
    const { blender, teleports } = this.positions.rules;
    const [start, end] = [from.position, to.position];
    // A predicted value is drawn ahead of a remote parent, so the distance between the two says nothing.
    const snaps =
      this.positions.predictionOf(entity)?.teleported ??
      blender.isTeleport(teleports, blender.read({ ...start }), blender.read({ ...end }));
    child.offset = { x: start.x - end.x, y: start.y - end.y, z: start.z - end.z };
    child.turn = compose(from.rotation, inverse(to.rotation));
    child.glideLeft = snaps ? 0 : this.glideTime;
  }

  #forget(entity: Entity): void {
    for (const values of [this.positions, this.rotations]) if (!values.isShown(entity)) values.hide(entity);
    this.#children.delete(entity);
  }
}
