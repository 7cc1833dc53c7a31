// The suite's Protobuf types, and their values as text.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createFileRegistry, fromBinary, fromJson, ScalarType, toBinary } from '@bufbuild/protobuf';
import { reflect } from '@bufbuild/protobuf/reflect';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

export const suiteFolder = fileURLToPath(new URL('..', import.meta.url));

function compile() {
  const folder = mkdtempSync(join(tmpdir(), 'mayfly-conformance-'));
  const roots = ['schemas', '../support', '../../proto'].map((root) => `-I${join(suiteFolder, root)}`);
  try {
    execFileSync('protoc', [...roots, '--include_imports', `-o${folder}/set`, 'suite.proto', 'mayfly/wire.proto'], {
      stdio: 'pipe',
    });
    return createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(`${folder}/set`)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const registry = compile();

/** Every command of the suite takes and gives a game.Amount. */
export const typeNamed = (name) => registry.getMessage(name.startsWith('game.Commands.') ? 'game.Amount' : name);

export const toWord = (bytes) => `x${Buffer.from(bytes).toString('hex')}`;
export const fromWord = (word) => Buffer.from(word.slice(1), 'hex');
export const showText = (word) => JSON.stringify(fromWord(word).toString());

export const decode = (name, bytes) => fromBinary(typeNamed(name), bytes);
export const encode = (message) => toBinary(typeNamed(message.$typeName), message);
export const encodeJson = (name, json) => encode(fromJson(typeNamed(name), json));

export function tryDecode(name, bytes) {
  try {
    return decode(name, bytes);
  } catch {
    return undefined;
  }
}

/** The fields of type `bytes` that hold text. */
const textFields = new Set(['join_payload', 'audience', 'name', 'code', 'ticket']);

function showNumber(number, isFloat) {
  if (Object.is(number, -0)) return '-0.0';
  if (!Number.isFinite(number)) return `"${number}"`;
  const digits = isFloat ? [1, 2, 3, 4, 5, 6, 7, 8, 9] : [];
  const shortest = digits
    .map((count) => Number(number.toPrecision(count)))
    .find((each) => Math.fround(each) === number);
  return String(shortest ?? number);
}

function showItem(field, value) {
  if (field.message !== undefined) return showFields(value);
  if (typeof value === 'number') return showNumber(value, field.scalar === ScalarType.FLOAT);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? String(value) : `"${value}"`;
  if (!(value instanceof Uint8Array)) return JSON.stringify(value);
  return textFields.has(field.name) ? showText(toWord(value)) : `"${toWord(value)}"`;
}

function showField(message, field) {
  const value = message.get(field);
  if (field.fieldKind === 'list') return `[${[...value].map((item) => showItem(field, item))}]`;
  if (field.fieldKind !== 'map') return showItem(field, value);
  return `{${[...value].map(([key, item]) => `${JSON.stringify(String(key))}:${showItem(field, item)}`).sort()}}`;
}

const hasPresence = (field) => field.oneof !== undefined || field.proto.proto3Optional;

/** A plain message field that has only defaults is the same as none. */
function isShown(message, field) {
  if (field.fieldKind === 'message' && !hasPresence(field)) return showFields(message.get(field)) !== '{}';
  return message.isSet(field) || Object.is(message.get(field), -0);
}

function showFields(message) {
  const fields = message.fields.filter((field) => isShown(message, field));
  return `{${fields.map((field) => `"${field.name}":${showField(message, field)}`)}}`;
}

/** JSON with no defaults, in which 64-bit numbers and -0 are exact, and bytes are in hexadecimal. */
export const show = (message) => showFields(reflect(typeNamed(message.$typeName), message));

export const showWord = (name, word) => show(decode(name, fromWord(word)));

/** Only the fields with these numbers. Clients report a map's change in different ways, so it has no value here. */
export function showChanges(name, word, numbers) {
  const message = reflect(typeNamed(name), decode(name, fromWord(word)), false);
  const showChange = (field) => {
    if (field.fieldKind === 'map') return '"changed"';
    return hasPresence(field) && !message.isSet(field) ? 'null' : showField(message, field);
  };
  const changed = message.fields.filter((field) => numbers.includes(field.number));
  return `{${changed.map((field) => `"${field.name}":${showChange(field)}`)}}`;
}
