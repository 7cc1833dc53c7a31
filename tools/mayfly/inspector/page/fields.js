/**
 * A scalar, or an empty list or message. `text` is the field's JSON, and is absent if this tick removed the field.
 * `before` is present if this tick changed the field, and `servers` if the server has another value than the client.
 * @typedef {{path: string[], label: string, text?: string, before?: string, servers?: string, changed: boolean}} Field
 */

/** @param {unknown} value @param {string[]} path @param {string} label @returns {Generator<Field>} */
function* leavesOf(value, path, label) {
  const members = value !== null && typeof value === 'object' ? Object.entries(value) : [];
  if (members.length === 0 && (path.length > 0 || typeof value !== 'object')) {
    yield { path, label, text: Object.is(value, -0) ? '-0' : JSON.stringify(value), changed: false };
  }
  for (const [key, member] of members) {
    const step = Array.isArray(value)
      ? `[${key}]`
      : /^[A-Za-z_]\w*$/.test(key)
        ? `.${key}`
        : `[${JSON.stringify(key)}]`;
    yield* leavesOf(member, [...path, key], (label + step).replace(/^\./, ''));
  }
}

/**
 * Marks each field whose text differs in `other`, and adds the fields that only `other` has.
 * @param {Field[]} fields @param {unknown} other @param {(text: string | undefined) => Partial<Field>} markOf
 */
function compare(fields, other, markOf) {
  const others = new Map([...leavesOf(other, [], '')].map((field) => [field.label, field]));
  for (const field of fields) {
    const text = others.get(field.label)?.text;
    others.delete(field.label);
    if (text !== field.text) Object.assign(field, markOf(text));
  }
  for (const { path, label, text } of others.values()) {
    if (text !== '{}' && text !== '[]') fields.push({ path, label, changed: false, ...markOf(text) });
  }
}

/** @param {import('./api.js').Valued} valued @returns {Field[]} */
export function fieldsOf({ value, before, servers }) {
  if (value === undefined) return [];
  const fields = [...leavesOf(value, [], '')];
  if (before !== undefined) compare(fields, before, (text) => ({ before: text, changed: true }));
  if (servers !== undefined) compare(fields, servers, (text) => ({ servers: text ?? 'unset' }));
  return fields;
}

/** @param {Field} field */
export function describeField({ label, before, text }) {
  return `${label} ${before === undefined ? '' : `${before} → `}${text ?? 'unset'}`;
}

/** One line with the whole value, or only its changed fields. @param {import('./api.js').Valued} valued */
export function summarize(valued) {
  const fields = fieldsOf(valued)
    .filter((field) => field.changed || valued.before === undefined)
    .slice(0, 100);
  return valued.error ?? fields.map(describeField).join(', ');
}
