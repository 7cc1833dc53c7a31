/** In the order of their numbers on the wire. */
export const disconnectReasons = [
  'LinkLost',
  'ClientLeft',
  'ServerShutDown',
  'ConnectFailed',
  'TimedOut',
  'Refused',
  'VersionMismatch',
  'SchemaMismatch',
  'ProtocolError',
  'LimitExceeded',
  'Replaced',
  'ReplayEnded',
  'Kicked',
  'SessionLost',
  'ServerFull',
  'Overloaded',
  'NoSuchRoom',
  'RoomFailed',
  'Unavailable',
] as const;

export type DisconnectReason = (typeof disconnectReasons)[number];

/** Why a connection ended. */
export interface Disconnection {
  readonly reason: DisconnectReason;
  /** Safe to print: control characters other than tabs and line breaks are escaped. It is not escaped for HTML. */
  readonly message: string;
}

/** A mistake in the calling code. The message says what to do instead. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** A connection, or a request to a room host, has failed. */
export class ConnectionError extends Error implements Disconnection {
  override readonly name = 'ConnectionError';

  constructor(
    readonly reason: DisconnectReason,
    message: string,
  ) {
    super(message);
  }
}

/** Bytes that are not valid in their format. */
export class MalformedError extends Error {
  override readonly name = 'MalformedError';
}

export function check(isValid: unknown, fault = 'the bytes are malformed'): asserts isValid {
  if (!isValid) throw new MalformedError(fault);
}

/** A misspelt option would be ignored, and its default may show more than was meant. */
export function checkOptions(options: object, known: readonly string[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) throw new UsageError(`there is no option '${unknown}'; there are ${known.join(', ')}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
