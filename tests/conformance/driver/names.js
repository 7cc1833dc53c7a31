// The names of the numbers that adapters print.
export const clientStates = ['Disconnected', 'Connecting', 'Connected', 'Reconnecting'];
export const authorities = ['NotAuthoritative', 'Authoritative', 'LossImminent'];
export const removalReasons = ['Deleted', 'OutOfView', 'Disconnected', 'Unloaded', 'Mispredicted', 'InputDropped'];
export const inputFates = ['Late', 'Dropped'];

export const commandStatuses =
  'Success Timeout NotFound AuthorityLost PermissionDenied ApplicationError InternalError Overloaded Disconnected'.split(
    ' ',
  );

export const disconnectReasons = (
  'LinkLost ClientLeft ServerShutDown ConnectFailed TimedOut Refused VersionMismatch SchemaMismatch ProtocolError ' +
  'LimitExceeded Replaced ReplayEnded Kicked SessionLost ServerFull Overloaded NoSuchRoom RoomFailed Unavailable'
).split(' ');
