import { describeField, type Field, type Structure } from './fields.js';
import type { Schema } from './schema.js';

/** The number of message pairs can be quadratic, and the server's schema is untrusted. */
const maxComparedFields = 1 << 20;

/** Describes each difference that stops a client from using a server. Types match by id, and fields by number. */
export function findConflicts(server: Schema, client: Schema): string[] {
  const pending: [Structure, Structure][] = [];
  const seen = new Map<Structure, Set<Structure>>();
  const add = (there: Structure | undefined, here: Structure): void => {
    if (!there || seen.get(here)?.has(there)) return;
    seen.set(here, (seen.get(here) ?? new Set()).add(there));
    pending.push([there, here]);
  };
  for (const [id, type] of client.components) add(server.components.get(id)?.structure, type.structure);
  for (const [key, type] of client.events) add(server.events.get(key)?.structure, type.structure);
  for (const [key, { request, response }] of client.commands) {
    add(server.commands.get(key)?.request.structure, request.structure);
    add(server.commands.get(key)?.response.structure, response.structure);
  }

  const conflicts: string[] = [];
  let compared = 0;
  for (const [serverType, clientType] of pending) {
    if ((compared += clientType.fields.length) > maxComparedFields)
      return [...conflicts, 'the two schemas differ in too many ways to compare'];
    const oneofs = new OneofPairs();
    for (const here of clientType.fields) {
      const there = serverType.byNumber.get(here.number);
      if (!there) continue;
      const subject = `${clientType.name} field ${here.number} (${here.name})`;
      const isAlike = there.type === here.type && there.shape === here.shape;
      if (!isAlike || there.entry?.fields[0]!.type !== here.entry?.fields[0]!.type) {
        conflicts.push(`${subject} is ${describeField(there)} on the server but ${describeField(here)} here`);
        continue;
      }
      const other = here.shape === 'oneof' ? oneofs.add(there, here) : undefined;
      if (other) {
        const sides = other.property === here.property ? 'here but not on the server' : 'on the server but not here';
        conflicts.push(`${subject} shares a oneof with ${other.name} ${sides}`);
      }
      if (here.message) add(there.message, here.message);
    }
  }
  return conflicts;
}

/** Oneofs have no numbers, so two fields must share a oneof in both schemas or in neither. */
class OneofPairs {
  readonly #byServer = new Map<string, Field>();
  readonly #byClient = new Map<string, [Field, Field]>();

  /** Returns an earlier field of the client's that shares a oneof with this one in only one schema. */
  add(there: Field, here: Field): Field | undefined {
    const first = this.#byServer.get(there.property) ?? here;
    const pair = this.#byClient.get(here.property) ?? [there, here];
    this.#byServer.set(there.property, first);
    this.#byClient.set(here.property, pair);
    if (first.property !== here.property) return first;
    return pair[0].property !== there.property ? pair[1] : undefined;
  }
}
