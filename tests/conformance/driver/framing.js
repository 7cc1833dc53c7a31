import { BinaryWriter } from '@bufbuild/protobuf/wire';

export const preamble = Buffer.from('MFLY');

/** By kind byte. */
const kinds = ',Heartbeat,Hello,Welcome,Ready,Goodbye,Tick,PeerFrame,Pulse,Resumed,Records,RoomReply'.split(',');

export const bodyTypeOf = (kind) => `mayfly.wire.${kind === 'Heartbeat' || kind === 'Resumed' ? 'Receipt' : kind}`;

export const frame = (kind, body) => Buffer.from([kinds.indexOf(kind), ...new BinaryWriter().bytes(body).finish()]);

/** Splits one direction of a link into messages. The first is of the kind "Preamble". */
export class MessageSplitter {
  #unread = Buffer.alloc(0);
  #hasPreamble = false;

  *add(bytes) {
    this.#unread = Buffer.concat([this.#unread, bytes]);
    for (let message; (message = this.#next()); this.#unread = this.#unread.subarray(message.size)) yield message;
  }

  #next() {
    const bytes = this.#unread;
    if (!this.#hasPreamble) {
      this.#hasPreamble = bytes.length >= preamble.length;
      const kind = bytes.subarray(0, preamble.length).equals(preamble) ? 'Preamble' : 'Unknown';
      return this.#hasPreamble && { kind, size: preamble.length };
    }
    let length = 0;
    let start = 1;
    do {
      if (start >= bytes.length) return undefined;
      length += (bytes[start] & 127) * 128 ** (start - 1);
    } while (bytes[start++] >= 128);
    const size = start + length;
    return size <= bytes.length && { kind: kinds[bytes[0]] || 'Unknown', body: bytes.subarray(start, size), size };
  }
}
