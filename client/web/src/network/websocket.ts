import { openSocket } from '#websocket';
import type { Network } from './network.js';

/** The part of a WebSocket that the client uses. The browser's class and that of the `ws` package both have it. */
export interface WebSocketLike {
  binaryType: string;
  readonly bufferedAmount: number;
  send(data: Uint8Array): void;
  close(): void;
  terminate?(): void;
  addEventListener(type: 'open' | 'message' | 'error' | 'close', listener: (event: object) => void): void;
}

/** Links over ws:// and wss://. In Node, pass `open` to set a certificate authority, a proxy or headers. */
export function webSocketNetwork(open: (url: string) => WebSocketLike = openSocket): Network {
  return {
    schemes: ['ws', 'wss'],
    connect(url, events) {
      const socket = open(url);
      let isOpen = false;
      let failure: string | undefined;
      socket.binaryType = 'arraybuffer';
      socket.addEventListener('open', () => {
        isOpen = true;
        events.open();
      });
      socket.addEventListener('message', (event) => {
        const { data } = event as { data: ArrayBuffer | string };
        if (typeof data === 'string') events.close('the server sent a text message');
        else events.data(new Uint8Array(data));
      });
      // A browser gives no cause, so that a page cannot probe the network.
      socket.addEventListener('error', (event) => (failure ??= (event as { message?: string }).message));
      socket.addEventListener('close', () =>
        events.close(failure || (isOpen ? 'the other end closed the connection' : 'the WebSocket did not open')),
      );
      return {
        send: (bytes) => socket.send(bytes),
        close: () => socket.close(),
        abort: () => (socket.terminate ? socket.terminate() : socket.close()),
        bufferedBytes: () => socket.bufferedAmount,
      };
    },
  };
}
