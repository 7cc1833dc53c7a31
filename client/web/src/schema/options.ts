// The options that proto/mayfly/options.proto declares. The descriptors hold them as unknown fields.
import type { Message } from '@bufbuild/protobuf';
import { WireType } from '@bufbuild/protobuf/wire';
import { joinBytes, toText } from '../protobuf/bytes.js';
import { eachField, payloadOf, Reader } from '../protobuf/reader.js';
import { scalarOf } from './decode.js';

export const componentExtension = 62930;
export const eventExtension = 62931;
export const commandExtension = 62930;
const fieldExtension = 62930;

/** An option's fields by tag, each with a reader at its value. */
function readOption(options: Message | undefined, extension: number): Map<number, Reader> | undefined {
  const pieces = options?.$unknown?.filter(
    ({ no, wireType }) => no === extension && wireType === WireType.LengthDelimited,
  );
  if (!pieces?.length) return undefined;
  const fields = new Map<number, Reader>();
  eachField(joinBytes(pieces.map(({ data }) => new Reader(data).delimited())), (_, field) => {
    const reader = new Reader(field);
    fields.set(reader.tag(), reader);
  });
  return fields;
}

export interface Role {
  readonly id: number;
  readonly of: string;
}

/** Any of (mayfly.component), (mayfly.event) and (mayfly.command). */
export function roleOption(options: Message | undefined, extension: number): Role | undefined {
  const fields = readOption(options, extension);
  if (!fields) return undefined;
  const of = fields.get((2 << 3) | WireType.LengthDelimited);
  return {
    id: (fields.get((1 << 3) | WireType.Varint)?.count() ?? 0) >>> 0,
    of: of ? toText(payloadOf(of.bytes)) : '',
  };
}

export function precisionOption(options: Message | undefined): number | undefined {
  const reader = readOption(options, fieldExtension)?.get((1 << 3) | WireType.Bit64);
  reader?.scalar(WireType.Bit64);
  return reader && (scalarOf('double', reader.low, reader.high) as number);
}
