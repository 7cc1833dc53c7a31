// tools/protoc-gen-mayfly/typescript/names.cpp derives the same names for generated types.

const reserved = new Set(
  'constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toJSON toLocaleString toString valueOf'.split(' '),
);

/** A field's name in lowerCamelCase. It has no underscore, so it is never `__proto__`. */
export function claimProperty(taken: Set<string>, protoName: string, number: number): string {
  let name = protoName.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase());
  if (!/^[a-z]/i.test(name)) name = `$${name}`;
  if (reserved.has(name)) name += '$';
  if (taken.has(name)) return `${name}$${number}`;
  taken.add(name);
  return name;
}
