import type { ComponentRef, EventRef, Immutable, Untyped } from '../schema/types.js';
import { ofComponent, ofEvent, type Term } from '../world/terms.js';

/** What to draw for a component. A query that names it also matches removed entities, while they are drawn. */
export const Interpolated = <T = Untyped>(component: ComponentRef<T>): Term<Immutable<T>> =>
  ofComponent('Interpolated', component, ({ interpolated }) => interpolated);

export interface Prediction<T> {
  /** The value after every input so far. */
  readonly value: Immutable<T>;
  /** The value at the end of this frame, with corrections smoothed. Interpolation draws this one. */
  readonly smoothed: Immutable<T>;
  /** `smoothed` has snapped in this frame. */
  readonly teleported: boolean;
}

/** On an entity that this client's inputs change. The component itself keeps the server's value. */
export const Predicted = <T = Untyped>(component: ComponentRef<T>): Term<Prediction<T>> =>
  ofComponent('Predicted', component, ({ predicted }) => predicted);

/** For one frame: the events whose tick the view reaches in it. A query that names it also matches removed entities. */
export const DueEvents = <T = Untyped>(event: EventRef<T>): Term<readonly Immutable<T>[]> =>
  ofEvent('DueEvents', event, ({ due }) => due);

export interface MissedInput<T> {
  readonly input: Immutable<T>;
  /** A `Late` input moved nothing, and had every other effect. The server did not run a `Dropped` one. */
  readonly fate: 'Late' | 'Dropped';
}

/** For one frame, on a controlled entity: the inputs that did not take effect as this client showed them. */
export const MissedInputs = <T = Untyped>(input: EventRef<T>): Term<readonly MissedInput<T>[]> =>
  ofEvent('MissedInputs', input, ({ missedInputs }) => missedInputs);
