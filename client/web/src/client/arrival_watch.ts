import { Reader } from '../protobuf/reader.js';
import type { ByteQueue } from '../session/byte_queue.js';
import { Kind, readHeader } from '../session/framing.js';
import type { MessageStream } from '../session/message_stream.js';

/** Tick.synchronized, which is a varint. */
const synchronizedTag = 12 << 3;

function isSynchronized(tick: Uint8Array): boolean {
  let isSet = false;
  for (const reader = new Reader(tick); reader.position < reader.end;) {
    const tag = reader.tag();
    reader.skip(tag);
    if (tag === synchronizedTag) isSet = (reader.low | reader.high) !== 0;
  }
  return isSet;
}

/** Looks ahead in a stream's unread input, so that `connect()` can settle before the game has run a frame. */
export class ArrivalWatch {
  #input: ByteQueue | undefined;
  /** The offset in the stream up to which it has looked. */
  #offset = 0;

  /** `ending` means that reading the input will end the stream. */
  look(stream: MessageStream): 'waiting' | 'synchronized' | 'ending' {
    const { input } = stream.link;
    if (this.#input !== input) this.#offset = 0;
    this.#input = input;
    const bytes = input.view();
    for (let start = Math.max(this.#offset - input.start, 0); ;) {
      const header = readHeader(bytes, start);
      if (header === 'incomplete') break;
      if (header === 'malformed' || header.end - header.bodyStart > stream.maxMessageBytes) return 'ending';
      if (header.end > bytes.length) break;
      if (header.kind !== Kind.Tick && header.kind !== Kind.Heartbeat) return 'ending';
      try {
        if (header.kind === Kind.Tick && isSynchronized(bytes.subarray(header.bodyStart, header.end)))
          return 'synchronized';
      } catch {
        return 'ending';
      }
      this.#offset = input.start + (start = header.end);
    }
    return stream.isBroken ? 'ending' : 'waiting';
  }
}
