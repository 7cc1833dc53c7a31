import { WebSocket as NodeWebSocket } from 'ws';

// Node 18 and 20 have no WebSocket of their own.
export const openSocket = (url: string): unknown => new NodeWebSocket(url, { perMessageDeflate: false });
