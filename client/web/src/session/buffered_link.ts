import { messageOf } from '../errors.js';
import type { Clock, Link, Network } from '../network/network.js';
import { joinBytes, printable } from '../protobuf/bytes.js';
import { ByteQueue } from './byte_queue.js';
import { Deadline } from './deadline.js';
import { preamble } from './framing.js';

/** What a session needs from its owner. */
export interface Host {
  readonly clock: Clock;
  /** A link has news. The owner polls its connections. */
  wake(): void;
}

/** A link, with what has arrived on it and what is waiting for it to open. */
export class BufferedLink {
  input = new ByteQueue();
  isEstablished = false;
  /** Why the other end or the network ended the link. */
  end: string | undefined;
  readonly silence = new Deadline();
  #link: Link | undefined;
  #unsent: Uint8Array[] = [preamble];
  #isClosed = false;

  constructor(
    network: Network,
    readonly url: string,
    host: Host,
    timeoutMs: number,
  ) {
    const hear = (): void => void this.silence.set(host.clock.now() + timeoutMs);
    const report = (note: () => void): void => {
      if (this.#isClosed || this.end !== undefined) return;
      note();
      // The owner is still inside connect() otherwise, and polls afterwards.
      if (this.#link) host.wake();
    };
    hear();
    try {
      this.#link = network.connect(url, {
        open: () =>
          report(() => {
            this.isEstablished = true;
            if (this.#link) this.#flush();
          }),
        data: (bytes) => {
          if (this.#isClosed || this.end !== undefined) return;
          hear();
          this.input.append(bytes);
          if (this.#link) host.wake();
        },
        close: (cause) => report(() => (this.end = printable(cause))),
      });
    } catch (error) {
      // A browser throws for ws:// from a secure page.
      this.end = printable(messageOf(error));
    }
  }

  get unsentBytes(): number {
    return this.#link?.bufferedBytes?.() ?? 0;
  }

  /** Takes ownership of `bytes`. */
  send(bytes: Uint8Array): void {
    if (this.#isClosed || this.end !== undefined) return;
    this.#unsent.push(bytes);
    if (this.isEstablished) this.#flush();
  }

  close(how: 'close' | 'abort' = 'close'): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    if (how === 'abort' && this.#link?.abort) this.#link.abort();
    else this.#link?.close();
  }

  #flush(): void {
    const parts = this.#unsent;
    this.#unsent = [];
    try {
      if (parts.length !== 0) this.#link?.send(parts.length === 1 ? parts[0]! : joinBytes(parts));
    } catch (error) {
      this.end ??= printable(messageOf(error));
    }
  }
}
