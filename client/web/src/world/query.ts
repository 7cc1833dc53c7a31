import type { Core } from './core.js';
import type { Entity } from './entity.js';
import type { Pool } from './store.js';
import { select, type Filter, type QueryTerm, type Source, type ValueOf } from './terms.js';

/** The values that these terms yield. */
export type ValuesOf<Terms extends readonly unknown[]> = Terms extends readonly [infer First, ...infer Rest]
  ? First extends Filter
    ? ValuesOf<Rest>
    : [ValueOf<First>, ...ValuesOf<Rest>]
  : Terms extends readonly []
    ? []
    : unknown[];

const isFilter = (term: QueryTerm): term is Filter =>
  typeof term === 'object' && (term?.kind === 'with' || term?.kind === 'without');

/** The pools of a query's terms, at one moment. */
class Plan {
  readonly required: Pool[] = [];
  readonly excluded: Pool[] = [];
  readonly sources: Source[] = [];
  readonly entities: readonly (Entity | undefined)[];
  findsRemoved = false;
  /** A term names a type that has yet to come from the server, or is reactive while no frame runs. */
  isEmpty = false;
  /** The indices to try, of which the first `count` were there at the start. Undefined means every entity. */
  readonly members: Int32Array | undefined;
  readonly count: number;

  constructor(core: Core, terms: readonly QueryTerm[]) {
    let smallest: Pool | undefined;
    for (let position = 0; position < terms.length; position++) {
      const term = terms[position]!;
      const selection = select(core, isFilter(term) ? term.term : term);
      if (isFilter(term) && term.kind === 'without') {
        if (selection) this.excluded.push(selection.pool);
      } else if (selection) {
        const { pool, source } = selection;
        this.required.push(pool);
        if (!isFilter(term)) this.sources.push(source);
        this.findsRemoved ||= pool.findsRemoved;
        if (!smallest || pool.size < smallest.size) smallest = pool;
      } else {
        this.isEmpty = true;
      }
    }
    this.entities = core.store.entities;
    this.members = smallest?.members;
    this.count = this.isEmpty ? 0 : (smallest?.slotCount ?? this.entities.length);
  }

  matches(index: number): boolean {
    const { required, excluded } = this;
    for (let term = 0; term < required.length; term++) if (!required[term]!.has(index)) return false;
    for (let term = 0; term < excluded.length; term++) if (excluded[term]!.has(index)) return false;
    return this.findsRemoved || this.entities[index]?.isAlive === true;
  }

  /** The entity index at a position, or 0 if that does not match. */
  indexAt(position: number): number {
    const index = this.members ? this.members[position]! : position;
    return this.matches(index) ? index : 0;
  }

  row(index: number): unknown[] {
    const { sources } = this;
    const entity = this.entities[index];
    if (sources.length === 1) return [entity, sources[0]!.at(index)];
    if (sources.length === 2) return [entity, sources[0]!.at(index), sources[1]!.at(index)];
    return [entity, ...sources.map((source) => source.at(index))];
  }
}

/** The loop for a single reactive term, which has nothing to test. */
function visitAll(pool: Pool, count: number, entities: Plan['entities'], visit: (...row: unknown[]) => void): void {
  for (let slot = 0; slot < count; slot++) {
    const index = pool.members[slot]!;
    if (index !== 0) visit(entities[index], pool.values[slot]);
  }
}

/** Unlike a generator, this can be inlined into its loop. */
class Rows implements Iterator<unknown[]> {
  #position = 0;

  constructor(readonly plan: Plan) {}

  next(): IteratorResult<unknown[]> {
    const { plan } = this;
    while (this.#position < plan.count) {
      const index = plan.indexAt(this.#position++);
      if (index !== 0) return { done: false, value: plan.row(index) };
    }
    return { done: true, value: undefined };
  }
}

/**
 * The entities that match some terms. It looks at the world each time that it is used, so it can be kept.
 *
 * A loop may change the world. It visits no entity twice, none that has stopped matching, and none that is new.
 */
export class Query<Values extends readonly unknown[]> implements Iterable<[entity: Entity, ...Values]> {
  readonly #core: Core;
  readonly #terms: readonly QueryTerm[];

  /** @internal */
  constructor(core: Core, terms: readonly QueryTerm[]) {
    this.#core = core;
    this.#terms = terms;
  }

  [Symbol.iterator](): Iterator<[entity: Entity, ...Values]> {
    return new Rows(this.#plan()) as Iterator<[Entity, ...Values]>;
  }

  /** Like a `for` loop, but with up to three values it allocates nothing for each entity. */
  each(visit: (entity: Entity, ...values: Values) => void): void {
    const plan = this.#plan();
    const call = visit as (...row: unknown[]) => void;
    const { entities, count, sources, required } = plan;
    const pool = required[0];
    if (required.length === 1 && sources[0] === pool && pool?.findsRemoved && plan.excluded.length === 0)
      return visitAll(pool, count, entities, call);
    const { 0: first, 1: second, 2: third } = sources as [Source, Source, Source];
    for (let position = 0; position < count; position++) {
      const index = plan.indexAt(position);
      if (index === 0) continue;
      if (sources.length === 1) call(entities[index], first.at(index));
      else if (sources.length === 2) call(entities[index], first.at(index), second.at(index));
      else if (sources.length === 3) call(entities[index], first.at(index), second.at(index), third.at(index));
      else if (sources.length === 0) call(entities[index]);
      else call(...plan.row(index));
    }
  }

  first(): [entity: Entity, ...Values] | undefined {
    return this[Symbol.iterator]().next().value as [Entity, ...Values] | undefined;
  }

  count(): number {
    const plan = this.#plan();
    let count = 0;
    for (let position = 0; position < plan.count; position++) if (plan.indexAt(position) !== 0) count++;
    return count;
  }

  /** Whether the query would visit the entity. */
  contains(entity: Entity): boolean {
    const plan = this.#plan();
    return !plan.isEmpty && this.#core.store.contains(entity) && plan.matches(entity.index);
  }

  #plan(): Plan {
    return new Plan(this.#core, this.#terms);
  }
}

/** @internal Whether an entity passes each term, even if it has been removed. */
export function passes(core: Core, terms: readonly QueryTerm[]): (entity: Entity) => boolean {
  const plan = new Plan(core, terms);
  plan.findsRemoved = true;
  return ({ index }) => !plan.isEmpty && plan.matches(index);
}
