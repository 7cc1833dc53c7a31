/**
 * A scalar, or an empty list or message. `text` is the field's JSON, and is absent if this tick removed the field.
 * `before` is present if this tick changed the field.
 * @typedef {{path: string[], label: string, text?: string, before?: string, changed: boolean}} Field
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

/** @param {import('./api.js').Valued} valued @returns {Field[]} */
export function fieldsOf({ value, before }) {
  if (value === undefined) return [];
  const fields = [...leavesOf(value, [], '')];
  if (before === undefined) return fields;
  const old = new Map([...leavesOf(before, [], '')].map((field) => [field.label, field]));
  for (const field of fields) {
    const oldText = old.get(field.label)?.text;
    old.delete(field.label);
    if (oldText !== field.text) Object.assign(field, { before: oldText, changed: true });
  }
  const gone = [...old.values()].filter(({ text }) => text !== '{}' && text !== '[]');
  return [...fields, ...gone.map(({ path, label, text }) => ({ path, label, before: text, changed: true }))];
}

/** One line with the whole value, or only its changed fields. @param {import('./api.js').Valued} valued */
export function summarize(valued) {
  const fields = fieldsOf(valued)
    .filter((field) => field.changed || valued.before === undefined)
    .slice(0, 100);
  const describe = (/** @type {Field} */ { label, before, text }) =>
    `${label} ${before === undefined ? '' : `${before} → `}${text ?? 'unset'}`;
  return valued.error ?? fields.map(describe).join(', ');
}
