/* Mayfly's client, for C99 and for any language that can call C. docs/c.md is the manual.
 *
 * - A function that can fail returns a mayfly_status, and mayfly_last_error() then says why. It has changed nothing,
 *   and its outputs are zero.
 * - No function calls back, and none lets an exception out.
 * - Use each client from one thread at a time.
 * - Strings are UTF-8. Times are in seconds.
 * - Arrays, strings and values that a function returns live until the next mayfly_begin_frame() or mayfly_end_frame().
 * - A struct of options starts with its size. Zero the rest: 0 and NULL pick the defaults.
 */
#ifndef MAYFLY_MAYFLY_H
#define MAYFLY_MAYFLY_H

/* NOLINTBEGIN(modernize-avoid-c-arrays, modernize-use-using): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(MAYFLY_BUILDING_C_LIBRARY)
#define MAYFLY_API
#elif defined(_WIN32)
#define MAYFLY_API __declspec(dllexport)
#else
#define MAYFLY_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define MAYFLY_LITERAL(type) type
extern "C" {
#else
#define MAYFLY_LITERAL(type) (type)
#endif

/* ---- Errors ---- */

typedef int32_t mayfly_status;
enum {
  MAYFLY_OK = 0,
  MAYFLY_ERROR_INVALID_ARGUMENT = 1,
  MAYFLY_ERROR_ADDRESS_UNAVAILABLE = 2,
  MAYFLY_ERROR_CONNECT_FAILED = 3,
  MAYFLY_ERROR_CONNECTION_LOST = 4,
  MAYFLY_ERROR_INVALID_SCHEMA = 5,
  MAYFLY_ERROR_SCHEMA_MISMATCH = 6,
  MAYFLY_ERROR_MALFORMED = 7,
  MAYFLY_ERROR_PERMISSION_DENIED = 8,
  MAYFLY_ERROR_LIMIT_EXCEEDED = 9,
  MAYFLY_ERROR_FILE_FAILED = 10,
  MAYFLY_ERROR_STOPPED = 12,
  /* There is no such type, field, room or reservation. */
  MAYFLY_ERROR_NOT_FOUND = 13,
  MAYFLY_ERROR_UNAVAILABLE = 14,
  /* The handle is null, stale, or another client's. */
  MAYFLY_ERROR_BAD_HANDLE = 100,
  /* The call is not allowed now, or not with this value. */
  MAYFLY_ERROR_USAGE = 101,
  MAYFLY_ERROR_NO_AUTHORITY = 102,
  MAYFLY_ERROR_OUT_OF_MEMORY = 103,
  MAYFLY_ERROR_INTERNAL = 104
};

/* Why this thread's latest failed call failed. It is never NULL, and is valid until the next failure. */
MAYFLY_API const char* mayfly_last_error(void);
/* The library's version, such as "2.0.0". */
MAYFLY_API const char* mayfly_version(void);

/* ---- Handles and ids ---- */

/* In each handle, 0 is null. */
typedef struct mayfly_client {
  uint64_t handle;
} mayfly_client;

/* It is valid in one client. The low 32 bits are a small index, which no other existing entity has. */
typedef struct mayfly_entity {
  uint64_t handle;
} mayfly_entity;

/* A component, an event, a command's payload, or a message inside one of these. */
typedef struct mayfly_value {
  uint64_t handle;
  /* For a component, its columns in memory, at the offsets that mayfly_list_fields() gives. Otherwise NULL. */
  const void* scalars;
} mayfly_value;

/* Any bytes. When the library returns one, data[size] is 0. */
typedef struct mayfly_string {
  const char* data;
  size_t size;
} mayfly_string;

/* The ids of the components in mayfly/standard.proto. */
enum {
  MAYFLY_POSITION = 1,
  MAYFLY_METADATA = 2,
  MAYFLY_ACCESS = 3,
  MAYFLY_INTEREST = 4,
  MAYFLY_PERSISTENT = 5,
  MAYFLY_ROTATION = 7,
  MAYFLY_PARENT = 8
};

enum {
  MAYFLY_ROLE_PART = 0,
  MAYFLY_ROLE_COMPONENT = 1,
  MAYFLY_ROLE_EVENT = 2,
  MAYFLY_ROLE_REQUEST = 3,
  MAYFLY_ROLE_RESPONSE = 4
};

/* A type, by the ids in its .proto file. A command to the server has the component 0. */
typedef struct mayfly_type {
  int32_t role;
  uint32_t component;
  uint32_t id;
} mayfly_type;

/* A field, by its number and those of the messages around it, outermost first. The rest are 0. */
typedef struct mayfly_field {
  uint32_t numbers[8];
} mayfly_field;

/* clang-format off */
#define MAYFLY_COMPONENT(component) (MAYFLY_LITERAL(mayfly_type){MAYFLY_ROLE_COMPONENT, component, 0})
#define MAYFLY_EVENT(component, event) (MAYFLY_LITERAL(mayfly_type){MAYFLY_ROLE_EVENT, component, event})
#define MAYFLY_REQUEST(component, command) (MAYFLY_LITERAL(mayfly_type){MAYFLY_ROLE_REQUEST, component, command})
#define MAYFLY_RESPONSE(component, command) (MAYFLY_LITERAL(mayfly_type){MAYFLY_ROLE_RESPONSE, component, command})
/* MAYFLY_FIELD(2, 1) is field 1 of the message in field 2. */
#define MAYFLY_FIELD(...) (MAYFLY_LITERAL(mayfly_field){{__VA_ARGS__}})
/* In an option whose default is not 0, this means 0. */
#define MAYFLY_NONE (-1.0)

#define MAYFLY_ARRAY(name, item) typedef struct name { const item* items; size_t count; } name
/* clang-format on */

MAYFLY_ARRAY(mayfly_entities, mayfly_entity);
MAYFLY_ARRAY(mayfly_values, mayfly_value);
MAYFLY_ARRAY(mayfly_strings, mayfly_string);

/* ---- The client ---- */

/* Simulates a bad network, in both directions. */
typedef struct mayfly_link_conditions {
  size_t size;
  double delay;
  double jitter;
  uint64_t bytes_per_second;
  double stall_every;
  double stall_length;
  double cut_every;
  uint64_t seed;
  double datagram_loss;
} mayfly_link_conditions;

/* The members mean what those of the C++ ClientOptions do. */
typedef struct mayfly_client_options {
  size_t size;
  /* A URL, a comma-separated list of URLs to try in order, or replay://FILE. By default, tcp://127.0.0.1:7777. */
  const char* url;
  mayfly_string join_payload;
  /* The game's schema, as a serialised FileDescriptorSet. Without one, the client keeps that of its first server. */
  mayfly_string schema;

  const char* token;
  const char* authority_file;
  const char* fingerprint;
  const char* server_name;
  bool allow_insecure;
  /* The log is then only in mayfly_frame, and not on standard error too. */
  bool quiet;

  /* 10 by default. */
  double timeout;
  /* 30 by default, or MAYFLY_NONE. */
  double reconnect_for;
  size_t max_message_bytes;
  size_t max_unread_bytes;
  size_t max_unacknowledged_bytes;
  size_t max_list_entries;
  /* It also limits the arrays, strings and values that one frame's calls return. */
  size_t max_world_bytes;

  const char* capture_file;
  /* Turns on the flight recorder, which keeps this much history for mayfly_save_recent(). */
  double capture_keep_last;
  const char* build_id;
  bool capture_join_payload;
  /* In a server's capture, the name or number of the client whose view to play. */
  const char* replay_as;
  const mayfly_link_conditions* link_conditions;
} mayfly_client_options;

/* `options` may be NULL. A process can have 4,096 clients at once. */
MAYFLY_API mayfly_status mayfly_create(const mayfly_client_options* options, mayfly_client* client);
/* Disconnects, and frees everything. It may be called in a frame. */
MAYFLY_API mayfly_status mayfly_destroy(mayfly_client client);

/* Starts connecting. A later frame has the outcome. A NULL argument keeps the present URL or payload. */
MAYFLY_API mayfly_status mayfly_connect(mayfly_client client, const char* url, const mayfly_string* join_payload);
/* Sends what is pending and disconnects: at once, or at the end of the current frame. */
MAYFLY_API mayfly_status mayfly_disconnect(mayfly_client client);
/* Hands over all of this client's authority, and then disconnects. Keep running frames meanwhile. */
MAYFLY_API mayfly_status mayfly_drain(mayfly_client client);
/* For sessions that start from now on. */
MAYFLY_API mayfly_status mayfly_set_token(mayfly_client client, const char* token);
/* Sleeps for up to a minute, while servicing the sockets. */
MAYFLY_API mayfly_status mayfly_wait(mayfly_client client, double seconds);

enum { MAYFLY_DISCONNECTED = 0, MAYFLY_CONNECTING = 1, MAYFLY_CONNECTED = 2, MAYFLY_RECONNECTING = 3 };

typedef struct mayfly_identity {
  mayfly_string name;
  mayfly_strings attributes;
} mayfly_identity;

typedef struct mayfly_connection {
  int32_t state;
  /* The whole initial state has arrived. */
  bool is_synchronized;
  uint64_t server_tick;
  uint64_t bytes_sent;
  uint64_t bytes_received;
  /* These are empty unless the client is connected. */
  mayfly_identity identity;
  mayfly_string address;
  /* The room, as it was when the client joined it, or NULL. */
  const struct mayfly_room* room;
} mayfly_connection;

MAYFLY_API mayfly_status mayfly_get_state(mayfly_client client, int32_t* state);
MAYFLY_API mayfly_status mayfly_get_connection(mayfly_client client, const mayfly_connection** connection);

/* ---- Frames ---- */

enum {
  MAYFLY_REASON_LINK_LOST = 0,
  MAYFLY_REASON_CLIENT_LEFT = 1,
  MAYFLY_REASON_SERVER_SHUT_DOWN = 2,
  MAYFLY_REASON_CONNECT_FAILED = 3,
  MAYFLY_REASON_TIMED_OUT = 4,
  MAYFLY_REASON_REFUSED = 5,
  MAYFLY_REASON_VERSION_MISMATCH = 6,
  MAYFLY_REASON_SCHEMA_MISMATCH = 7,
  MAYFLY_REASON_PROTOCOL_ERROR = 8,
  MAYFLY_REASON_LIMIT_EXCEEDED = 9,
  MAYFLY_REASON_REPLACED = 10,
  MAYFLY_REASON_REPLAY_ENDED = 11,
  MAYFLY_REASON_KICKED = 12,
  MAYFLY_REASON_SESSION_LOST = 13,
  MAYFLY_REASON_SERVER_FULL = 14,
  MAYFLY_REASON_OVERLOADED = 15,
  MAYFLY_REASON_NO_SUCH_ROOM = 16,
  MAYFLY_REASON_ROOM_FAILED = 17,
  MAYFLY_REASON_UNAVAILABLE = 18
};

enum { MAYFLY_LOG_INFO = 2, MAYFLY_LOG_WARNING = 3, MAYFLY_LOG_ERROR = 4 };

typedef struct mayfly_log_line {
  int32_t level;
  mayfly_string text;
} mayfly_log_line;
MAYFLY_ARRAY(mayfly_log_lines, mayfly_log_line);

typedef struct mayfly_frame {
  uint64_t number;
  double dt;
  bool is_replay;
  /* What has happened to the connection since the last frame, in this order. */
  bool connected;
  bool synchronized;
  bool disconnected;
  int32_t disconnect_reason;
  mayfly_string disconnect_message;
  /* Up to 256 lines that have been logged since the last frame. */
  mayfly_log_lines log;
} mayfly_frame;

/* Receives, and applies what has arrived. `frame` may be NULL. */
MAYFLY_API mayfly_status mayfly_begin_frame(mayfly_client client, const mayfly_frame** frame);
/* Sends, and clears the frame's news. The frame ends even if it reports an open group or an unfinished prediction. */
MAYFLY_API mayfly_status mayfly_end_frame(mayfly_client client);

/* ---- The schema ---- */

typedef struct mayfly_type_info {
  mayfly_type type;
  /* The full Protobuf name. A request and a response have their command's. */
  mayfly_string name;
} mayfly_type_info;
MAYFLY_ARRAY(mayfly_type_infos, mayfly_type_info);

/* How a field's values are held. An enum is an INT32. */
enum {
  MAYFLY_BOOL = 0,
  MAYFLY_INT32 = 1,
  MAYFLY_UINT32 = 2,
  MAYFLY_INT64 = 3,
  MAYFLY_UINT64 = 4,
  MAYFLY_FLOAT = 5,
  MAYFLY_DOUBLE = 6,
  MAYFLY_STRING = 7,
  MAYFLY_BYTES = 8,
  MAYFLY_MESSAGE = 9
};
enum { MAYFLY_PLAIN = 0, MAYFLY_OPTIONAL = 1, MAYFLY_REPEATED = 2, MAYFLY_MAP = 3, MAYFLY_ONEOF = 4 };

typedef struct mayfly_field_info {
  uint32_t number;
  int32_t kind;
  int32_t shape;
  /* For a column, its offset in mayfly_value.scalars. Otherwise -1. */
  int32_t offset;
  mayfly_string name;
} mayfly_field_info;
MAYFLY_ARRAY(mayfly_field_infos, mayfly_field_info);

/* The game's types appear once the client has a schema. */
MAYFLY_API mayfly_status mayfly_list_types(mayfly_client client, mayfly_type_infos* types);
/* A name such as "game.Health". For a command, the result is its request. */
MAYFLY_API mayfly_status mayfly_find_type(mayfly_client client, const char* name, mayfly_type* type);
/* The fields, by number, of the message at `inside`; or of the type itself, for MAYFLY_FIELD(0). */
MAYFLY_API mayfly_status mayfly_list_fields(mayfly_client client, mayfly_type type, mayfly_field inside,
                                            mayfly_field_infos* fields);
/* A name such as "run.x". */
MAYFLY_API mayfly_status mayfly_find_field(mayfly_client client, mayfly_type type, const char* name,
                                           mayfly_field* field);

/* ---- Values ---- */

/* A default value, which can be written. */
MAYFLY_API mayfly_status mayfly_new_value(mayfly_client client, mayfly_type type, mayfly_value* value);

/* These take any field that holds one number, bool or enum. They fail if an integer cannot hold the number exactly. */
MAYFLY_API mayfly_status mayfly_get_double(mayfly_client client, mayfly_value value, mayfly_field field,
                                           double* number);
MAYFLY_API mayfly_status mayfly_get_int64(mayfly_client client, mayfly_value value, mayfly_field field,
                                          int64_t* number);
MAYFLY_API mayfly_status mayfly_get_uint64(mayfly_client client, mayfly_value value, mayfly_field field,
                                           uint64_t* number);
MAYFLY_API mayfly_status mayfly_set_double(mayfly_client client, mayfly_value value, mayfly_field field, double number);
MAYFLY_API mayfly_status mayfly_set_int64(mayfly_client client, mayfly_value value, mayfly_field field, int64_t number);
MAYFLY_API mayfly_status mayfly_set_uint64(mayfly_client client, mayfly_value value, mayfly_field field,
                                           uint64_t number);

/* For a string or bytes. */
MAYFLY_API mayfly_status mayfly_get_string(mayfly_client client, mayfly_value value, mayfly_field field,
                                           mayfly_string* text);
MAYFLY_API mayfly_status mayfly_set_string(mayfly_client client, mayfly_value value, mayfly_field field,
                                           const char* data, size_t size);

/* These two return copies. Change a copy and set it again to change the field. */
MAYFLY_API mayfly_status mayfly_get_message(mayfly_client client, mayfly_value value, mayfly_field field,
                                            mayfly_value* message);
/* An item of a list of messages is that message. Any other list's item is in field 1. A map's has its key in field 1,
 * and its value in field 2. */
MAYFLY_API mayfly_status mayfly_get_items(mayfly_client client, mayfly_value value, mayfly_field field,
                                          mayfly_values* items);
MAYFLY_API mayfly_status mayfly_set_message(mayfly_client client, mayfly_value value, mayfly_field field,
                                            mayfly_value message);
MAYFLY_API mayfly_status mayfly_set_items(mayfly_client client, mayfly_value value, mayfly_field field,
                                          const mayfly_value* items, size_t count);
/* A default item for that list or map, which is not yet in it. */
MAYFLY_API mayfly_status mayfly_new_item(mayfly_client client, mayfly_value value, mayfly_field field,
                                         mayfly_value* item);

/* Whether an optional field or a oneof's case is set, or any other field differs from its default. */
MAYFLY_API mayfly_status mayfly_has_field(mayfly_client client, mayfly_value value, mayfly_field field, bool* has);
MAYFLY_API mayfly_status mayfly_clear_field(mayfly_client client, mayfly_value value, mayfly_field field);

/* Whole values. Setting one replaces every field. */
MAYFLY_API mayfly_status mayfly_get_protobuf(mayfly_client client, mayfly_value value, mayfly_string* bytes);
MAYFLY_API mayfly_status mayfly_set_protobuf(mayfly_client client, mayfly_value value, const void* data, size_t size);
MAYFLY_API mayfly_status mayfly_get_json(mayfly_client client, mayfly_value value, mayfly_string* json);
MAYFLY_API mayfly_status mayfly_set_json(mayfly_client client, mayfly_value value, const char* json);
/* The Protobuf bytes of all but the columns, which are in `scalars`. */
MAYFLY_API mayfly_status mayfly_get_blobs(mayfly_client client, mayfly_value value, mayfly_string* bytes);
/* Replaces every column of a component. `size` must reach exactly to the end of its last column. */
MAYFLY_API mayfly_status mayfly_set_scalars(mayfly_client client, mayfly_value value, const void* scalars, size_t size);

/* Copies one column of `count` components, which are `first` and those after it in an array that the library has
 * returned. The numbers are `stride` bytes apart. `kind` is the field's own, or else FLOAT for DOUBLE or the reverse.
 * A call that fails leaves the numbers as they were. */
MAYFLY_API mayfly_status mayfly_get_column(mayfly_client client, mayfly_value first, size_t count, mayfly_field field,
                                           int32_t kind, void* numbers, size_t stride);
MAYFLY_API mayfly_status mayfly_set_column(mayfly_client client, mayfly_value first, size_t count, mayfly_field field,
                                           int32_t kind, const void* numbers, size_t stride);

/* ---- The world ---- */

enum {
  /* The component itself: the server's latest value, or this client's. It can be written with authority. */
  MAYFLY_LATEST = 0,
  /* The same, but only where this client has authority. */
  MAYFLY_OWNED = 1,
  /* What to draw, after mayfly_interpolate(). */
  MAYFLY_INTERPOLATED = 2,
  /* The value after every input so far, after mayfly_predict(). In a step, the value as of that step. */
  MAYFLY_PREDICTED = 3
};

typedef struct mayfly_component {
  mayfly_entity entity;
  mayfly_value value;
} mayfly_component;
MAYFLY_ARRAY(mayfly_components, mayfly_component);

/* Every entity that has the component in this view. Removed ones are left out, unless they are still drawn. */
MAYFLY_API mayfly_status mayfly_query(mayfly_client client, uint32_t component, int32_t view, mayfly_components* found);
/* The value is null if the entity lacks the component in this view. */
MAYFLY_API mayfly_status mayfly_get(mayfly_client client, mayfly_entity entity, uint32_t component, int32_t view,
                                    mayfly_value* value);

/* A removed entity can be read for a frame, or for as long as it is drawn. After that its handle is stale. */
enum { MAYFLY_ENTITY_STALE = 0, MAYFLY_ENTITY_REMOVED = 1, MAYFLY_ENTITY_ALIVE = 2 };

MAYFLY_API mayfly_status mayfly_get_entity_state(mayfly_client client, mayfly_entity entity, int32_t* state);
/* The id is the same on every peer. It is 0 for a predicted spawn. */
MAYFLY_API mayfly_status mayfly_get_entity_id(mayfly_client client, mayfly_entity entity, uint64_t* id);
/* The entity is null unless this client has a live one with that id. */
MAYFLY_API mayfly_status mayfly_find_entity(mayfly_client client, uint64_t id, mayfly_entity* entity);

typedef struct mayfly_pose {
  double position[3];
  /* x, y, z and w. */
  float rotation[4];
  /* False if neither the entity nor an ancestor has a position. */
  bool is_known;
} mayfly_pose;

/* Where an entity is, through its parents. In a step, it uses the predicted values. */
MAYFLY_API mayfly_status mayfly_get_pose(mayfly_client client, mayfly_entity entity, mayfly_pose* pose);
/* It equals World::checksum() on a peer with the same schema, view and values. */
MAYFLY_API mayfly_status mayfly_get_checksum(mayfly_client client, uint64_t* checksum);

enum { MAYFLY_NOT_AUTHORITATIVE = 0, MAYFLY_AUTHORITATIVE = 1, MAYFLY_LOSS_IMMINENT = 2 };

MAYFLY_API mayfly_status mayfly_get_authority(mayfly_client client, mayfly_entity entity, uint32_t component,
                                              int32_t* authority);
/* While its loss is imminent, keeps authority past this frame, or lets it go at the end of this frame. */
MAYFLY_API mayfly_status mayfly_delay_handover(mayfly_client client, mayfly_entity entity, uint32_t component,
                                               bool delays);

/* The writes, events, requests and responses between these apply together or not at all. Groups nest. */
MAYFLY_API mayfly_status mayfly_begin_group(mayfly_client client);
/* Undoes the group unless `keeps`. It also does so, and fails, if a value cannot be sent. */
MAYFLY_API mayfly_status mayfly_end_group(mayfly_client client, bool keeps);

/* ---- A frame's news. Each entity's items are adjacent, and oldest first. ---- */

enum {
  MAYFLY_REMOVED_DELETED = 0,
  MAYFLY_REMOVED_OUT_OF_VIEW = 1,
  MAYFLY_REMOVED_DISCONNECTED = 2,
  MAYFLY_REMOVED_UNLOADED = 3,
  MAYFLY_REMOVED_MISPREDICTED = 4,
  MAYFLY_REMOVED_INPUT_DROPPED = 5
};

typedef struct mayfly_removal {
  mayfly_entity entity;
  int32_t reason;
} mayfly_removal;
MAYFLY_ARRAY(mayfly_removals, mayfly_removal);

typedef struct mayfly_update {
  mayfly_entity entity;
  /* Every column as of that tick. Of the other fields, only those that have changed. */
  mayfly_value value;
  uint64_t tick;
  /* A bit for each of the component's fields, in order of number. A oneof's cases change together. */
  const uint64_t* changed;
} mayfly_update;
MAYFLY_ARRAY(mayfly_updates, mayfly_update);

typedef struct mayfly_event {
  mayfly_entity entity;
  mayfly_value value;
  uint64_t tick;
} mayfly_event;
MAYFLY_ARRAY(mayfly_events, mayfly_event);

typedef struct mayfly_authority_change {
  mayfly_entity entity;
  int32_t authority;
} mayfly_authority_change;
MAYFLY_ARRAY(mayfly_authority_changes, mayfly_authority_change);

MAYFLY_API mayfly_status mayfly_added_entities(mayfly_client client, mayfly_entities* entities);
MAYFLY_API mayfly_status mayfly_removed_entities(mayfly_client client, mayfly_removals* removals);
MAYFLY_API mayfly_status mayfly_added_components(mayfly_client client, uint32_t component, mayfly_components* added);
/* With their last values. Handle removals before additions. */
MAYFLY_API mayfly_status mayfly_removed_components(mayfly_client client, uint32_t component,
                                                   mayfly_components* removed);
MAYFLY_API mayfly_status mayfly_received_updates(mayfly_client client, uint32_t component, mayfly_updates* updates);
/* Whether an update has changed the component's field with this number. */
MAYFLY_API mayfly_status mayfly_has_changed(mayfly_client client, mayfly_value update, uint32_t number, bool* changed);
MAYFLY_API mayfly_status mayfly_received_events(mayfly_client client, uint32_t component, uint32_t event,
                                                mayfly_events* events);
MAYFLY_API mayfly_status mayfly_changed_authority(mayfly_client client, uint32_t component,
                                                  mayfly_authority_changes* changes);
/* Turns off a component's updates, for a game that reads only its value. */
MAYFLY_API mayfly_status mayfly_poll_only(mayfly_client client, uint32_t component);

/* ---- Events and commands ---- */

typedef struct mayfly_emit_options {
  size_t size;
  /* With `has_audience`, only clients with one of these attributes get the event. The server always does. */
  const char* const* audience;
  size_t audience_count;
  bool has_audience;
  /* This client gets the event too. */
  bool echo;
} mayfly_emit_options;

/* It needs authority over the event's component. `options` may be NULL. */
MAYFLY_API mayfly_status mayfly_emit(mayfly_client client, mayfly_entity entity, mayfly_value event,
                                     const mayfly_emit_options* options);

enum {
  MAYFLY_COMMAND_SUCCESS = 0,
  MAYFLY_COMMAND_TIMEOUT = 1,
  MAYFLY_COMMAND_NOT_FOUND = 2,
  MAYFLY_COMMAND_AUTHORITY_LOST = 3,
  MAYFLY_COMMAND_PERMISSION_DENIED = 4,
  MAYFLY_COMMAND_APPLICATION_ERROR = 5,
  MAYFLY_COMMAND_INTERNAL_ERROR = 6,
  MAYFLY_COMMAND_OVERLOADED = 7,
  MAYFLY_COMMAND_DISCONNECTED = 8
};

typedef struct mayfly_request_options {
  size_t size;
  /* It is handed back with the response. */
  mayfly_entity from;
  /* 5 by default. */
  double timeout;
} mayfly_request_options;

/* `target` is an entity's id, or 0 for a command to the server. Exactly one response follows. `options` and `id` may be
 * NULL. */
MAYFLY_API mayfly_status mayfly_send_request(mayfly_client client, uint64_t target, mayfly_value request,
                                             const mayfly_request_options* options, uint64_t* id);

typedef struct mayfly_response {
  /* Null if the request had none, or that entity is gone. */
  mayfly_entity from;
  uint64_t id;
  int32_t status;
  /* Why it has failed. */
  mayfly_string message;
  mayfly_value response;
  mayfly_value request;
} mayfly_response;
MAYFLY_ARRAY(mayfly_responses, mayfly_response);

MAYFLY_API mayfly_status mayfly_received_responses(mayfly_client client, uint32_t component, uint32_t command,
                                                   mayfly_responses* responses);

/* Where a response goes. Copy it to respond in a later frame. It holds no memory. */
typedef struct mayfly_reply_to {
  uint64_t opaque[3];
} mayfly_reply_to;

typedef struct mayfly_request {
  mayfly_entity entity;
  mayfly_value value;
  mayfly_identity caller;
  mayfly_reply_to reply_to;
} mayfly_request;
MAYFLY_ARRAY(mayfly_requests, mayfly_request);

/* The requests to the entities over whose `component` this client has authority. */
MAYFLY_API mayfly_status mayfly_received_requests(mayfly_client client, uint32_t component, uint32_t command,
                                                  mayfly_requests* requests);
/* Only the first response counts, and a late one is dropped. A durable one waits until the server's store has written
 * all changes so far. */
MAYFLY_API mayfly_status mayfly_respond(mayfly_client client, const mayfly_reply_to* to, mayfly_value response,
                                        bool is_durable);
/* Responds with MAYFLY_COMMAND_APPLICATION_ERROR. */
MAYFLY_API mayfly_status mayfly_fail(mayfly_client client, const mayfly_reply_to* to, const char* message);

/* ---- Interpolation and prediction. Set them up outside a frame; they start once the client has a schema. ---- */

typedef struct mayfly_clock {
  double tick_duration;
  /* The server's estimated current tick. */
  double present_tick;
  /* The tick at which remote entities are shown. */
  double view_tick;
  uint64_t newest_tick;
  double delay;
  double round_trip;
  /* The number of mispredictions so far. */
  uint64_t corrections;
  /* The latest frame was a seek in a replay. */
  bool has_jumped;
} mayfly_clock;

/* The first call starts the clock. */
MAYFLY_API mayfly_status mayfly_get_clock(mayfly_client client, const mayfly_clock** clock);

typedef struct mayfly_interpolation_options {
  size_t size;
  /* If it is set, only entities that also have this component are interpolated. */
  uint32_t with_component;
  /* Values appear and vanish at once, and not when the view reaches that tick. */
  bool immediate_lifetime;
  /* A longer step is a teleport, which is not blended. By default there is no limit. */
  double teleport_distance;
  /* Each is 0.1 by default, or MAYFLY_NONE. */
  double max_extrapolation;
  double smoothing;
} mayfly_interpolation_options;

/* MAYFLY_POSITION also interpolates rotations and parents, and draws each child on its parent. `options` may be NULL.
 */
MAYFLY_API mayfly_status mayfly_interpolate(mayfly_client client, uint32_t component,
                                            const mayfly_interpolation_options* options);
/* Makes mayfly_due_events() list each event again, in the frame in which the view reaches its tick. */
MAYFLY_API mayfly_status mayfly_delay_events(mayfly_client client, uint32_t component, uint32_t event);
MAYFLY_API mayfly_status mayfly_due_events(mayfly_client client, uint32_t component, uint32_t event,
                                           mayfly_events* events);

typedef struct mayfly_prediction_options {
  size_t size;
  /* An event with a field `mayfly.InputStamp stamp`. This client predicts the entities for which it may emit that. */
  mayfly_type input;
  /* The components that a step changes. */
  const uint32_t* state;
  size_t state_count;
  /* 0.1 by default, or MAYFLY_NONE. */
  double smoothing;
  /* A larger error is not smoothed. By default there is no limit. */
  double snap_distance;
  /* 1 by default. */
  double max_lead;
} mayfly_prediction_options;

MAYFLY_API mayfly_status mayfly_predict(mayfly_client client, const mayfly_prediction_options* options);

enum {
  /* Fill in `input` from the player's controls. */
  MAYFLY_STEP_INPUT = 0,
  /* Advance `state` by `input`, and show its effects. */
  MAYFLY_STEP_RUN = 1,
  /* The same for an input that has run before, so with no effects. */
  MAYFLY_STEP_REPLAY = 2
};

typedef struct mayfly_step {
  int32_t kind;
  /* The prediction that the step belongs to. */
  mayfly_type input_type;
  mayfly_entity entity;
  mayfly_value input;
  /* One of the server's ticks. */
  double dt;
  /* In the order of the options. Write to them. An INPUT step has none. */
  mayfly_values state;
} mayfly_step;

/* In each frame, call it until it gives NULL, before reading predicted or interpolated values. Each call takes back the
 * last step's input or state, whose values are then stale. */
MAYFLY_API mayfly_status mayfly_next_step(mayfly_client client, const mayfly_step** step);
/* In a RUN or a REPLAY step: other state that the input changes, such as a car's. The value is null unless the entity
 * is replicated, has the component, and the server has authority over that. */
MAYFLY_API mayfly_status mayfly_step_write(mayfly_client client, mayfly_entity entity, uint32_t component,
                                           mayfly_value* value);
/* In a RUN step: makes a local entity from copies of these components, which the server's entity takes over. In a
 * REPLAY step it gives null. `entity` may be NULL. */
MAYFLY_API mayfly_status mayfly_step_spawn(mayfly_client client, const mayfly_value* components, size_t count,
                                           mayfly_entity* entity);

enum { MAYFLY_INPUT_LATE = 0, MAYFLY_INPUT_DROPPED = 1 };

typedef struct mayfly_missed_input {
  mayfly_entity entity;
  mayfly_value input;
  int32_t fate;
} mayfly_missed_input;
MAYFLY_ARRAY(mayfly_missed_input_list, mayfly_missed_input);

/* The inputs that did not take effect as this client showed them. */
MAYFLY_API mayfly_status mayfly_missed_inputs(mayfly_client client, uint32_t component, uint32_t event,
                                              mayfly_missed_input_list* inputs);

/* ---- Rooms ---- */

/* A text, or if that is NULL, a number. */
typedef struct mayfly_property {
  const char* name;
  const char* text;
  double number;
} mayfly_property;
MAYFLY_ARRAY(mayfly_properties, mayfly_property);

typedef struct mayfly_range {
  const char* name;
  double least;
  double most;
} mayfly_range;
MAYFLY_ARRAY(mayfly_ranges, mayfly_range);

enum { MAYFLY_CREATE_NEVER = 0, MAYFLY_CREATE_IF_NONE = 1, MAYFLY_CREATE_ALWAYS = 2 };

/* The members mean what those of the C++ RoomRequest do. */
typedef struct mayfly_room_request {
  size_t size;
  const char* name;
  const char* code;
  const char* ticket;
  const char* type;
  mayfly_properties where;
  mayfly_ranges within;
  mayfly_properties properties;
  int32_t create;
  uint32_t seats;
  uint32_t party_size;
  bool is_private;
  bool spectate;
} mayfly_room_request;

typedef struct mayfly_room {
  mayfly_string name;
  mayfly_string type;
  mayfly_string code;
  mayfly_properties properties;
  uint32_t seats;
  uint32_t taken;
  uint32_t spectators;
  bool is_locked;
} mayfly_room;
MAYFLY_ARRAY(mayfly_rooms, mayfly_room);

typedef struct mayfly_room_reply {
  uint64_t id;
  mayfly_status status;
  mayfly_string message;
  /* The list, or the one room that was created or reserved. */
  mayfly_rooms rooms;
  /* A reservation's. Join with it and the room's name. */
  mayfly_string ticket;
} mayfly_room_reply;
MAYFLY_ARRAY(mayfly_room_reply_list, mayfly_room_reply);

/* Leaves the current room, if any, and starts connecting to another. A NULL `url` keeps the client's. */
MAYFLY_API mayfly_status mayfly_join(mayfly_client client, const mayfly_room_request* room, const char* url);
/* Each asks the host at the client's URL, and one reply with that `id` comes in a later frame. A list is by `type`,
 * `where` and `within`. */
MAYFLY_API mayfly_status mayfly_list_rooms(mayfly_client client, const mayfly_room_request* query, uint64_t* id);
MAYFLY_API mayfly_status mayfly_create_room(mayfly_client client, const mayfly_room_request* room, uint64_t* id);
MAYFLY_API mayfly_status mayfly_reserve_seats(mayfly_client client, const mayfly_room_request* room, uint64_t* id);
MAYFLY_API mayfly_status mayfly_release_seats(mayfly_client client);
MAYFLY_API mayfly_status mayfly_room_replies(mayfly_client client, mayfly_room_reply_list* replies);

/* ---- Capture and replay ---- */

MAYFLY_API mayfly_status mayfly_start_capture(mayfly_client client, const char* file);
/* Completes the file, and waits until it is written. */
MAYFLY_API mayfly_status mayfly_stop_capture(mayfly_client client);
MAYFLY_API mayfly_status mayfly_mark_capture(mayfly_client client, const char* text);
/* Saves the flight recorder's history. */
MAYFLY_API mayfly_status mayfly_save_recent(mayfly_client client, const char* file);
/* Waits until all completed frames have been written, and reports the first failure. */
MAYFLY_API mayfly_status mayfly_flush_capture(mayfly_client client);

typedef struct mayfly_mark {
  uint64_t tick;
  double time;
  mayfly_string text;
} mayfly_mark;
MAYFLY_ARRAY(mayfly_marks, mayfly_mark);

typedef struct mayfly_replay {
  double time;
  double duration;
  double speed;
  uint64_t first_tick;
  uint64_t last_tick;
  bool is_paused;
  mayfly_marks marks;
} mayfly_replay;

/* It gives NULL unless a capture is playing. The functions after it then fail. */
MAYFLY_API mayfly_status mayfly_get_replay(mayfly_client client, const mayfly_replay** replay);
MAYFLY_API mayfly_status mayfly_replay_pause(mayfly_client client, bool is_paused);
MAYFLY_API mayfly_status mayfly_replay_pause_at_end(mayfly_client client, bool pauses);
/* Pauses, and plays this many recorded frames, or seeks that many back. */
MAYFLY_API mayfly_status mayfly_replay_step(mayfly_client client, int64_t frames);
MAYFLY_API mayfly_status mayfly_replay_seek_tick(mayfly_client client, uint64_t tick);
MAYFLY_API mayfly_status mayfly_replay_seek_time(mayfly_client client, double time);
/* For mayfly_replay_advance(). A negative speed rewinds. */
MAYFLY_API mayfly_status mayfly_replay_set_speed(mayfly_client client, double speed);
/* Each frame plays one recorded frame. To keep the recorded pace, pass this the real time that has gone by, and then
 * run frames while mayfly_replay_is_frame_due(). That gives false once the replay is over. */
MAYFLY_API mayfly_status mayfly_replay_advance(mayfly_client client, double seconds);
MAYFLY_API mayfly_status mayfly_replay_is_frame_due(mayfly_client client, bool* is_due);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-avoid-c-arrays, modernize-use-using) */
#endif
