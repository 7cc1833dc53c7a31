export { Client, type ClientState } from './client/client.js';
export type { Loop, LoopOptions } from './client/loop.js';
export type { ClientOptions } from './client/options.js';
export type { Frame, Hook, System } from './client/schedule.js';
export { ConnectionError, MalformedError, UsageError, type Disconnection, type DisconnectReason } from './errors.js';
export * from './generated/mayfly/standard.mayfly.js';
export { blend, type Teleports } from './latency/blender.js';
export { deliverWhenDue } from './latency/due_events.js';
export type { InputStep } from './latency/input_step.js';
export { interpolate, type InterpolationOptions } from './latency/interpolation.js';
export { predict, type PredictionOptions, type PredictionSystem } from './latency/prediction.js';
export {
  DueEvents,
  Interpolated,
  MissedInputs,
  Predicted,
  type MissedInput,
  type Prediction,
} from './latency/terms.js';
export type { ServerClock } from './latency/server_clock.js';
export type { Clock, Link, LinkEvents, Network } from './network/network.js';
export { webSocketNetwork, type WebSocketLike } from './network/websocket.js';
export type { Authority, CommandStatus, RemovalReason } from './replica/messages.js';
export * from './schema/define.js';
export type { Json } from './schema/json.js';
export { Schema } from './schema/schema.js';
export { localComponent } from './schema/types.js';
export type { CommandRef, CommandType, ComponentRef, ComponentType, ComponentValue } from './schema/types.js';
export type { EventRef, EventType, Immutable, Init, LocalType, MessageType } from './schema/types.js';
export type { Identity } from './session/handshake.js';
export type { RoomInfo, RoomProperties, RoomQuery, RoomRequest, Seat } from './session/room_messages.js';
export type { Matchmaking } from './session/rooms.js';
export type { Logger } from './world/core.js';
export type { Entity } from './world/entity.js';
export type { CommandRequest } from './world/incoming_requests.js';
export type { EmitOptions } from './world/outbox.js';
export type { CommandResponse, RequestOptions } from './world/outgoing_requests.js';
export { childrenOf, parentInPlace, parentOf, worldPose, type Pose } from './world/parents.js';
export type { Query, ValuesOf } from './world/query.js';
export type { WorldJson } from './world/snapshot.js';
export {
  Authoritative,
  AuthorityChanges,
  Changed,
  CommandRequests,
  CommandResponses,
  ComponentAdded,
  ComponentRemoved,
  Connected,
  Connection,
  Disconnected,
  EntityAdded,
  EntityRemoved,
  EventTicks,
  PredictedSpawn,
  ReceivedEvents,
  ReceivedUpdates,
  Synchronized,
  With,
  Without,
  Write,
  WriteRefusals,
} from './world/terms.js';
export type {
  ConnectionInfo,
  Filter,
  PredictedSpawnInfo,
  QueryTerm,
  Readable,
  Term,
  ValueOf,
  WriteRefusal,
} from './world/terms.js';
export type { MapUpdate, Update } from './world/updates.js';
export { compose, inverse, normalized, rotate, rotationAbout } from './world/vectors.js';
export type { IdLike, World } from './world/world.js';
