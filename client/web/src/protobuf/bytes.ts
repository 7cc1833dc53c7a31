import { UsageError } from '../errors.js';

export const noBytes: Uint8Array = new Uint8Array(0);

const encoder = new TextEncoder();
const lenientDecoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function toBytes(data: string | Uint8Array): Uint8Array {
  if (typeof data === 'string') return encoder.encode(data);
  if (data instanceof Uint8Array) return Uint8Array.from(data);
  throw new UsageError(`${data} must be a string or a Uint8Array`);
}

/** Replaces invalid UTF-8 with U+FFFD. */
export function toText(bytes: Uint8Array): string {
  return lenientDecoder.decode(bytes);
}

/** Another peer's text, cut to 4 KiB, with control characters other than tabs and line breaks escaped. */
export function printable(data: string | Uint8Array): string {
  const maxBytes = 4096;
  const bytes = typeof data === 'string' ? encoder.encode(data) : data;
  const text = bytes.length > maxBytes ? `${toText(bytes.subarray(0, maxBytes - 3))}...` : toText(bytes);
  const escape = (control: string): string => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return text.replace(/(?![\t\n]|\r\n)\p{Cc}/gu, escape);
}

export function sameBytes(left: Uint8Array, right: Uint8Array): boolean {
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (left[index] !== right[index]) return false;
  return true;
}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** A longer copy. */
export function grown<Items extends Int32Array | Uint8Array | Float64Array>(items: Items, length: number): Items {
  const larger = new (items.constructor as new (length: number) => Items)(length);
  larger.set(items);
  return larger;
}
