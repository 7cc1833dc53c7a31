/** What a link reports. These may be called at any time, even from inside `connect()` or `send()`. */
export interface LinkEvents {
  /** The link is established. Nothing is sent before this. */
  open(): void;
  /** The next bytes of the stream. They are copied. */
  data(bytes: Uint8Array): void;
  /** The link has ended, or could not be established. */
  close(cause: string): void;
}

/** One reliable, ordered byte stream. */
export interface Link {
  send(bytes: Uint8Array): void;
  /** Sends what is buffered, and then ends the link. */
  close(): void;
  /** Ends a link that is no longer working. The default is `close()`. */
  abort?(): void;
  /** The bytes that `send()` has taken and not yet sent. */
  bufferedBytes?(): number;
}

/** Opens a client's links. */
export interface Network {
  /** The URL schemes that it speaks, such as "ws". By default it is given every URL. */
  readonly schemes?: readonly string[];
  connect(url: string, events: LinkEvents): Link;
}

/** A client's time and timers. */
export interface Clock {
  /** In milliseconds since any fixed moment. It never goes back. */
  now(): number;
  /** Calls `callback` once. Returns a function that cancels the call. */
  setTimer(callback: () => void, delayMs: number): () => void;
  /** Calls `callback` once, before the screen is next drawn. Without it, `run()` uses timers. */
  requestFrame?: ((callback: () => void) => () => void) | undefined;
}

export function systemClock(): Clock {
  const requestFrame = (callback: () => void): (() => void) => {
    const request = requestAnimationFrame(callback);
    return () => cancelAnimationFrame(request);
  };
  return {
    now: () => performance.now(),
    setTimer(callback, delayMs) {
      const timer = setTimeout(callback, delayMs);
      return () => clearTimeout(timer);
    },
    requestFrame: typeof requestAnimationFrame === 'function' ? requestFrame : undefined,
  };
}
