// An Excalibur system that reads Mayfly's reactive components.
import { ComponentAdded, DueEvents, Position, Predicted, ReceivedEvents } from '@mayfly/client';
import type { SceneAdapter } from '@mayfly/client/excalibur';
import * as ex from 'excalibur';
import { Damaged, Exploded, Tracer, Weapon } from './generated/arena.mayfly.js';
import { drawnActor, Flash, layers } from './looks.js';
import { angleOf, blastRadius, distance, minus, type Point } from './rules.js';

export class Effects extends ex.System {
  readonly systemType = ex.SystemType.Update;
  readonly #types;

  constructor(readonly adapter: SceneAdapter) {
    super();
    this.#types = {
      Hits: adapter.component(ReceivedEvents(Damaged)),
      Blasts: adapter.component(DueEvents(Exploded)),
      NewStreak: adapter.component(ComponentAdded(Tracer)),
      Streak: adapter.component(Tracer),
      Place: adapter.component(Position),
    };
  }

  override onUpdate(): void {
    const { Hits, Blasts, NewStreak, Streak, Place } = this.#types;
    const { scene, client } = this.adapter;
    for (const player of scene.world.query([Hits, Flash]).entities) player.get(Flash).until = performance.now() + 120;
    for (const rocket of scene.world.query([Blasts, Place]).entities) {
      const blast = drawnActor(layers.weapons, (pen) => pen.disc('#ff704399', blastRadius));
      this.#fadeOut(blast, rocket.get(Place).value, 400);
    }
    for (const tracer of scene.world.query([NewStreak, Streak, Place]).entities) {
      const { shooter, end } = tracer.get(Streak).value;
      const wasPredicted = client.world.has(client.world.entityWith(shooter), Predicted(Weapon));
      if (!wasPredicted) this.showShot(tracer.get(Place).value, end);
    }
  }

  showShot(from: Point, to: Point): void {
    const [angle, length] = [angleOf(minus(to, from)), distance(from, to)];
    this.#fadeOut(
      drawnActor(layers.tracers, (pen) => pen.ray('#fff59d', angle, length, 0.12)),
      from,
      200,
    );
  }

  #fadeOut(actor: ex.Actor, { x, z }: Point, durationMs: number): void {
    actor.pos = this.adapter.toScene({ x, y: 0, z });
    actor.actions.fade(0, durationMs).die();
    this.adapter.scene.add(actor);
  }
}
