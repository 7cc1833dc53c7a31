import { Component, type Entity as SceneEntity } from 'excalibur';
import type { Entity } from '../world/entity.js';
import type { Readable } from '../world/terms.js';
import type { World } from '../world/world.js';

/** On each actor that stands for one of the client's entities. */
export class Replicated extends Component {
  constructor(readonly entity: Entity) {
    super();
  }
}

/** An Excalibur component that holds the value of one of Mayfly's. */
export interface Mirrored<T> extends Component {
  readonly value: T;
}

export type MirroredType<T> = new (value: T) => Mirrored<T>;

/** Keeps an Excalibur component on the actor of each entity that has `term`. */
export class Mirror {
  /** Excalibur finds a component by the class just below Component, so mirrors cannot share a base class. */
  readonly type: MirroredType<unknown> = class extends Component {
    constructor(public value: unknown) {
      super();
    }
  };
  readonly #holders = new Map<Entity, Component & { value: unknown }>();

  constructor(
    readonly world: World,
    readonly term: Readable,
  ) {}

  attach(actorOf: (entity: Entity) => SceneEntity): void {
    this.detachStale();
    for (const [entity, value] of this.world.query(this.term)) {
      const held = this.#holders.get(entity);
      if (held) {
        held.value = value;
      } else {
        const component = new this.type(value);
        this.#holders.set(entity, component);
        actorOf(entity).addComponent(component);
      }
    }
  }

  /** Removal is not deferred, since a reactive component must not last into drawing or the next update. */
  detachStale(): void {
    for (const [entity, component] of this.#holders) {
      if (this.world.has(entity, this.term)) continue;
      component.owner?.removeComponent(this.type, true);
      this.#holders.delete(entity);
    }
  }
}
