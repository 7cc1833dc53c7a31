import { decode, encode } from './protos.js';

const steered = 6;
const nudge = { component: 1001, event: 2 };

/**
 * What the server knows of one session. A case cannot hold the numbers that a client is free to choose: the sizes of its
 * frames, its clock and its inputs' stamps. So it holds counts and its own time, which this class converts.
 */
export class Session {
  /** The total size after each PeerFrame that the client has sent, and each Tick that it has been given. */
  frameEnds = [0];
  tickEnds = [0];
  /** The client's clock less the case's. */
  clientClockOffset = -Infinity;
  #inputStamps = [];

  /** `serverClock` has the first and the furthest of the server's readings, less the case's time. */
  constructor(welcome, serverClock) {
    this.timeoutMs = welcome?.timeoutMs ?? Infinity;
    this.canResume = welcome?.resumeKey.length > 0;
    this.serverClock = serverClock;
  }

  /** Returns the stamps of the frame's inputs, unless the frame has been sent before. */
  noteFrame(peerFrame, end) {
    if (end <= this.frameEnds.at(-1)) return [];
    this.frameEnds.push(end);
    const stamps = peerFrame.emissions
      .filter(({ event }) => event.component === nudge.component && event.event === nudge.event)
      .map(({ event }) => decode('suite.Nudge', event.payload).stamp);
    this.#inputStamps.push(...stamps.map(({ tick }) => tick));
    return stamps;
  }

  /** These three change a message, and return whether they have. */
  receiptForClient(receipt) {
    // A count past the last frame stays past it.
    const bytes = BigInt(this.frameEnds[receipt.receivedBytes] ?? this.frameEnds.at(-1) + 1000);
    return receipt.receivedBytes !== (receipt.receivedBytes = bytes);
  }

  tickForClient(tick) {
    const acknowledgements = tick.events.filter((event) => event.component === steered);
    for (const event of acknowledgements) {
      const applied = decode('mayfly.InputsApplied', event.payload);
      applied.tick = this.#inputStamps[applied.tick - 1n];
      if (applied.tick === undefined) throw new Error('the client has sent too few inputs');
      event.payload = encode(applied);
    }
    return this.shiftDeadlines(tick, 1) || acknowledgements.length > 0;
  }

  shiftDeadlines(tick, sign) {
    const requests = tick.requests.filter((request) => request.deadlineMs !== 0n);
    for (const request of requests) request.deadlineMs += BigInt(sign * this.clientClockOffset);
    return requests.length > 0;
  }
}
