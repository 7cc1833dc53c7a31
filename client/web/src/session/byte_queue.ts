import { noBytes } from '../protobuf/bytes.js';

/** An empty queue keeps a buffer up to this size. */
const keptCapacity = 1 << 18;

/** A window on a byte stream. A view is valid until the queue has been emptied and is appended to. */
export class ByteQueue {
  /** The offset in the stream of the first byte. */
  start = 0;
  #buffer = noBytes;
  #head = 0;
  #tail = 0;

  get size(): number {
    return this.#tail - this.#head;
  }

  get end(): number {
    return this.start + this.size;
  }

  view(): Uint8Array {
    return this.#buffer.subarray(this.#head, this.#tail);
  }

  append(bytes: Uint8Array): void {
    if (this.#tail + bytes.length > this.#buffer.length) {
      const larger = new Uint8Array(Math.max(Math.ceil(1.5 * (this.size + bytes.length)), 4096));
      larger.set(this.view());
      this.#tail = this.size;
      this.#head = 0;
      this.#buffer = larger;
    }
    this.#buffer.set(bytes, this.#tail);
    this.#tail += bytes.length;
  }

  consume(count: number): void {
    this.start += count;
    if ((this.#head += count) < this.#tail) return;
    this.#head = this.#tail = 0;
    if (this.#buffer.length > keptCapacity) this.#buffer = noBytes;
  }

  /** Keeps the first `size` bytes. */
  truncate(size: number): void {
    this.#tail = this.#head + size;
  }
}
