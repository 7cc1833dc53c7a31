import { GraphicsComponent, TransformComponent, Vector, type Entity as SceneEntity } from 'excalibur';
import { Position, Rotation, type Quat } from '../generated/mayfly/standard.mayfly.js';
import { Interpolated } from '../latency/terms.js';
import type { Entity } from '../world/entity.js';
import { worldPose } from '../world/parents.js';
import { rotate } from '../world/vectors.js';
import type { World } from '../world/world.js';

export interface PlacementOptions {
  /** The axes of Position that become the scene's x and y. The default is "xy". */
  readonly plane?: 'xy' | 'xz';
  /** The default is 1. */
  readonly pixelsPerUnit?: number;
}

const shownPosition = Interpolated(Position);
const shownRotation = Interpolated(Rotation);

/** Puts actors where their entities are. */
export class Placement {
  readonly #down: 'y' | 'z';
  readonly #scale: number;
  /** The actors that are hidden here. The game may hide others. */
  readonly #hidden = new WeakSet<SceneEntity>();

  constructor(
    readonly world: World,
    readonly isInterpolated: boolean,
    { plane = 'xy', pixelsPerUnit = 1 }: PlacementOptions,
  ) {
    this.#down = plane === 'xy' ? 'y' : 'z';
    this.#scale = pixelsPerUnit;
  }

  toScene(position: Readonly<Position>): Vector {
    return new Vector(position.x * this.#scale, position[this.#down] * this.#scale);
  }

  toPosition({ x, y }: Vector): Position {
    return { x: x / this.#scale, y: 0, z: 0, [this.#down]: y / this.#scale };
  }

  place(entity: Entity, actor: SceneEntity): void {
    const { world } = this;
    const pose = this.isInterpolated ? undefined : worldPose(world, entity);
    const position = pose?.position ?? world.find(entity, shownPosition);
    this.#setHidden(actor, !position && worldPose(world, entity) !== undefined);
    const transform = actor.get(TransformComponent);
    if (!position || !transform) return;
    transform.pos = this.toScene(position);
    const rotation = pose ? world.has(entity, Rotation) && pose.rotation : world.find(entity, shownRotation)?.value;
    if (rotation) transform.rotation = this.#angleOf(rotation);
  }

  #angleOf(rotation: Readonly<Quat>): number {
    const forward = rotate(rotation, { x: 1, y: 0, z: 0 });
    return Math.atan2(forward[this.#down], forward.x);
  }

  #setHidden(actor: SceneEntity, isHidden: boolean): void {
    const graphics = actor.get(GraphicsComponent);
    if (!graphics || isHidden === this.#hidden.has(actor) || (isHidden && !graphics.isVisible)) return;
    graphics.isVisible = !isHidden;
    if (isHidden) this.#hidden.add(actor);
    else this.#hidden.delete(actor);
  }
}
