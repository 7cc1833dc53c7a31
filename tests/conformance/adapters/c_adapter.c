/* Usage: c_adapter DESCRIPTORS. Runs the lines of the adapter protocol on the C API. */
#include <inttypes.h>
#include <mayfly/mayfly.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void conformance_reset_network(void);
int conformance_run_network_line(const char* line);

enum { max_line = 1 << 22, max_words = 8, max_items = 4096 };

static const char* const components[] = {"mayfly.Position", "mayfly.Metadata", "mayfly.Parent", "game.Health",
                                         "game.Bag",        "game.Exact",      "suite.Assorted"};

static char line[max_line];
static char* words[max_words];
static mayfly_string descriptors;
static mayfly_client client;

static struct {
  struct {
    mayfly_entity entity;
    uint64_t id;
    char text[32];
  } labels[max_items];
  size_t label_count;
  struct {
    int64_t amount;
    mayfly_reply_to to;
  } requests[max_items];
  size_t request_count;
  bool interpolates;
  double distance;
  int input_count;
} run;

static void must(mayfly_status status) {
  if (status == MAYFLY_OK) return;
  (void)fprintf(stderr, "%s\n", mayfly_last_error());
  abort();
}

/* For a call that a case may expect to be refused. */
static bool succeeds(mayfly_status status) {
  if (status != MAYFLY_OK) puts("refused");
  return status == MAYFLY_OK;
}

static bool is(size_t index, const char* text) { return strcmp(words[index], text) == 0; }
static double number_at(size_t index) { return strtod(words[index], NULL); }

/* It decodes the word in place. */
static mayfly_string bytes_at(size_t index) {
  char* word = words[index];
  const size_t size = strlen(word) / 2;
  for (size_t at = 0; at < size; ++at)
    word[at] = (char)strtol((char[]){word[2 * at + 1], word[2 * at + 2], 0}, NULL, 16);
  word[size] = 0;
  return (mayfly_string){word, size};
}

static mayfly_type type_named(const char* name) {
  mayfly_type type;
  must(mayfly_find_type(client, name, &type));
  return type;
}

static mayfly_value value_at(size_t index, mayfly_type type) {
  const mayfly_string bytes = bytes_at(index);
  mayfly_value value;
  must(mayfly_new_value(client, type, &value));
  must(mayfly_set_protobuf(client, value, bytes.data, bytes.size));
  return value;
}

static int64_t first_field_of(mayfly_value value) {
  int64_t number = 0;
  must(mayfly_get_int64(client, value, MAYFLY_FIELD(1), &number));
  return number;
}

static const char* label(mayfly_entity entity) {
  uint64_t id = 0;
  int count = 1;
  must(mayfly_get_entity_id(client, entity, &id));
  for (size_t index = 0; index < run.label_count; ++index) {
    if (run.labels[index].entity.handle == entity.handle) return run.labels[index].text;
    count += run.labels[index].id == id;
  }
  const size_t added = run.label_count++;
  run.labels[added].entity = entity;
  run.labels[added].id = id;
  (void)snprintf(run.labels[added].text, sizeof run.labels[added].text, count > 1 ? "%" PRIu64 ".%d" : "%" PRIu64, id,
                 count);
  return run.labels[added].text;
}

static mayfly_entity labelled_entity(void) {
  size_t index = 0;
  while (index < run.label_count && !is(1, run.labels[index].text)) ++index;
  return run.labels[index].entity;
}

static void print_bytes(mayfly_string bytes) {
  printf(" x");
  for (size_t at = 0; at < bytes.size; ++at) printf("%02x", (unsigned char)bytes.data[at]);
}

static void print_value(mayfly_value value) {
  mayfly_string bytes;
  must(mayfly_get_protobuf(client, value, &bytes));
  print_bytes(bytes);
}

static void end_with_value(mayfly_value value) {
  print_value(value);
  puts("");
}

static double axis_of(mayfly_value position, uint32_t number) {
  double coordinate = 0;
  must(mayfly_get_double(client, position, MAYFLY_FIELD(number), &coordinate));
  return coordinate;
}

#define EACH(item, list) for (size_t at = 0; at < (list).count && ((item) = (list).items[at], true); ++at)

static void print_connection(const mayfly_frame* frame) {
  const mayfly_connection* connection = NULL;
  must(mayfly_get_connection(client, &connection));
  printf("state %d\n%s%s", connection->state, frame->connected ? "connected\n" : "",
         frame->synchronized ? "synchronized\n" : "");
  if (frame->disconnected) {
    printf("disconnected %d", frame->disconnect_reason);
    print_bytes(frame->disconnect_message);
    puts("");
  }
  if (connection->state < MAYFLY_CONNECTED) return;
  printf("identity");
  print_bytes(connection->identity.name);
  mayfly_string attribute;
  EACH(attribute, connection->identity.attributes) print_bytes(attribute);
  if (connection->room != NULL) {
    printf("\nroom");
    print_bytes(connection->room->name);
  }
  puts("");
}

static void print_updates(const char* name) {
  mayfly_field_infos fields;
  mayfly_updates updates;
  mayfly_update update;
  must(mayfly_list_fields(client, type_named(name), MAYFLY_FIELD(0), &fields));
  must(mayfly_received_updates(client, type_named(name).component, &updates));
  EACH(update, updates) {
    printf("update %s %s %" PRIu64 " ", label(update.entity), name, update.tick);
    for (size_t index = 0; index < fields.count; ++index) {
      if ((*update.changed >> index & 1U) != 0) printf("%" PRIu32 ",", fields.items[index].number);
    }
    printf("0");
    end_with_value(update.value);
  }
}

static void print_values(const char* name, mayfly_removals removals) {
  const uint32_t id = type_named(name).component;
  mayfly_components list;
  mayfly_component item;
  must(mayfly_query(client, id, MAYFLY_LATEST, &list));
  EACH(item, list) {
    int32_t authority = 0;
    must(mayfly_get_authority(client, item.entity, id, &authority));
    printf("value %s %s %d", label(item.entity), name, authority);
    end_with_value(item.value);
  }
  mayfly_removal removal;
  EACH(removal, removals) {
    must(mayfly_get(client, removal.entity, id, MAYFLY_LATEST, &item.value));
    if (item.value.handle == 0) continue;
    printf("last-value %s %s", label(removal.entity), name);
    end_with_value(item.value);
  }
}

static void print_component_news(const char* name) {
  const uint32_t id = type_named(name).component;
  mayfly_components list;
  mayfly_component item;
  must(mayfly_removed_components(client, id, &list));
  EACH(item, list) {
    printf("component-removed %s %s", label(item.entity), name);
    end_with_value(item.value);
  }
  must(mayfly_added_components(client, id, &list));
  EACH(item, list) printf("component-added %s %s\n", label(item.entity), name);
  mayfly_authority_changes changes;
  mayfly_authority_change change;
  must(mayfly_changed_authority(client, id, &changes));
  EACH(change, changes) printf("authority %s %s %d\n", label(change.entity), name, change.authority);
  print_updates(name);
}

static void print_events(const char* name) {
  mayfly_events events;
  mayfly_event event;
  must(mayfly_received_events(client, type_named(name).component, type_named(name).id, &events));
  EACH(event, events) {
    printf("event %s %s %" PRIu64, label(event.entity), name, event.tick);
    end_with_value(event.value);
  }
}

static void print_requests(const char* name) {
  mayfly_requests requests;
  mayfly_request request;
  must(mayfly_received_requests(client, type_named(name).component, type_named(name).id, &requests));
  EACH(request, requests) {
    run.requests[run.request_count].amount = first_field_of(request.value);
    run.requests[run.request_count++].to = request.reply_to;
    printf("requested %s %s", label(request.entity), name);
    print_bytes(request.caller.name);
    end_with_value(request.value);
  }
}

static void print_responses(const char* name) {
  mayfly_responses responses;
  mayfly_response response;
  must(mayfly_received_responses(client, type_named(name).component, type_named(name).id, &responses));
  EACH(response, responses) {
    printf("response %s %d", name, response.status);
    print_value(response.request);
    print_value(response.response);
    print_bytes(response.message);
    puts("");
  }
}

static void run_steps(void) {
  for (const mayfly_step* step = NULL; must(mayfly_next_step(client, &step)), step != NULL;) {
    if (step->kind == MAYFLY_STEP_INPUT) {
      ++run.input_count;
      must(mayfly_set_double(client, step->input, MAYFLY_FIELD(2), run.distance));
    } else {
      const mayfly_value position = step->state.items[0];
      must(mayfly_set_double(client, position, MAYFLY_FIELD(1), axis_of(position, 1) + axis_of(step->input, 2)));
    }
  }
}

static void print_prediction(void) {
  const mayfly_type input = type_named("suite.Nudge");
  mayfly_components list;
  mayfly_component item;
  must(mayfly_query(client, MAYFLY_POSITION, MAYFLY_PREDICTED, &list));
  EACH(item, list) printf("predicted %s %d %.17g\n", label(item.entity), run.input_count, axis_of(item.value, 1));
  mayfly_missed_input_list inputs;
  mayfly_missed_input missed;
  must(mayfly_missed_inputs(client, input.component, input.id, &inputs));
  EACH(missed, inputs) printf("missed %s %d\n", label(missed.entity), missed.fate);
}

static void print_screen(void) {
  const mayfly_type damaged = type_named("game.Damaged");
  const mayfly_clock* clock = NULL;
  must(mayfly_get_clock(client, &clock));
  printf("view %.17g\n", clock->view_tick);
  mayfly_components list;
  mayfly_component item;
  must(mayfly_query(client, MAYFLY_POSITION, MAYFLY_INTERPOLATED, &list));
  EACH(item, list) {
    printf("drawn %s %.17g %.17g %.17g\n", label(item.entity), axis_of(item.value, 1), axis_of(item.value, 2),
           axis_of(item.value, 3));
  }
  mayfly_events events;
  mayfly_event event;
  must(mayfly_due_events(client, damaged.component, damaged.id, &events));
  EACH(event, events) printf("due %s %" PRId64 "\n", label(event.entity), first_field_of(event.value));
}

static void begin_frame(void) {
  const mayfly_frame* frame = NULL;
  must(mayfly_begin_frame(client, &frame));
  run_steps();
  print_connection(frame);
  mayfly_removals removals;
  mayfly_removal removal;
  must(mayfly_removed_entities(client, &removals));
  EACH(removal, removals) printf("entity-removed %s %d\n", label(removal.entity), removal.reason);
  mayfly_entities added;
  mayfly_entity entity;
  must(mayfly_added_entities(client, &added));
  EACH(entity, added) printf("entity-added %s\n", label(entity));
  for (size_t index = 0; index < sizeof components / sizeof *components; ++index) {
    print_component_news(components[index]);
    print_values(components[index], removals);
  }
  print_events("game.Damaged");
  print_events("suite.Sparked");
  print_requests("game.Commands.Heal");
  print_responses("game.Commands.Heal");
  print_responses("game.Commands.Ping");
  if (run.distance != 0) print_prediction();
  if (run.interpolates) print_screen();
}

static void create(void) {
  if (client.handle != 0) must(mayfly_destroy(client));
  memset(&run, 0, sizeof run);
  conformance_reset_network();
  const mayfly_client_options options = {.size = sizeof options,
                                         .url = "tcp://127.0.0.1:1",
                                         .schema = descriptors,
                                         .quiet = true,
                                         .timeout = number_at(1) / 1000,
                                         .reconnect_for = number_at(2) != 0 ? number_at(2) / 1000 : MAYFLY_NONE,
                                         .max_message_bytes = (size_t)number_at(3),
                                         .max_world_bytes = (size_t)number_at(4)};
  must(mayfly_create(&options, &client));
}

static void connect_with_payload(void) {
  const mayfly_string payload = bytes_at(1);
  must(mayfly_connect(client, NULL, &payload));
}

static void join(void) {
  const mayfly_room_request room = {.size = sizeof room, .name = bytes_at(1).data};
  must(mayfly_join(client, &room, NULL));
}

static void disconnect(void) { must(mayfly_disconnect(client)); }
static void end_frame(void) { must(mayfly_end_frame(client)); }
static void begin_group(void) { must(mayfly_begin_group(client)); }
static void end_group(void) { succeeds(mayfly_end_group(client, is(0, "commit"))); }

static void interpolate(void) {
  const mayfly_interpolation_options options = {.size = sizeof options, .teleport_distance = number_at(1)};
  must(mayfly_interpolate(client, MAYFLY_POSITION, &options));
  must(mayfly_delay_events(client, type_named("game.Damaged").component, type_named("game.Damaged").id));
  run.interpolates = true;
}

static void predict(void) {
  const uint32_t state = MAYFLY_POSITION;
  const mayfly_prediction_options options = {
      .size = sizeof options, .input = type_named("suite.Nudge"), .state = &state, .state_count = 1};
  must(mayfly_predict(client, &options));
  run.distance = number_at(1);
}

static void write_component(void) {
  const mayfly_string bytes = bytes_at(3);
  mayfly_value value;
  if (succeeds(mayfly_get(client, labelled_entity(), type_named(words[2]).component, MAYFLY_LATEST, &value)))
    succeeds(mayfly_set_protobuf(client, value, bytes.data, bytes.size));
}

static void delay_or_release(void) {
  succeeds(mayfly_delay_handover(client, labelled_entity(), type_named(words[2]).component, is(0, "delay")));
}

static void emit(void) {
  const char* audience[max_words];
  mayfly_emit_options options = {
      .size = sizeof options, .audience = audience, .has_audience = !is(4, "all"), .echo = is(3, "echo")};
  for (char* part = strtok(words[4], ":"); part != NULL && (part = strtok(NULL, ",")) != NULL;)
    audience[options.audience_count++] = part;
  succeeds(mayfly_emit(client, labelled_entity(), value_at(5, type_named(words[2])), &options));
}

static void check(void) {
  int32_t state = 0;
  must(mayfly_get_entity_state(client, labelled_entity(), &state));
  printf("handle %s %s\n", words[1], (const char*[]){"stale", "removed", "alive"}[state]);
}

static void locate(void) {
  mayfly_pose pose;
  must(mayfly_get_pose(client, labelled_entity(), &pose));
  printf(pose.is_known ? "pose %s %.17g %.17g %.17g\n" : "pose %s\n", words[1], pose.position[0], pose.position[1],
         pose.position[2]);
}

static void request(void) {
  const mayfly_request_options options = {.size = sizeof options, .timeout = number_at(3) / 1000};
  const uint64_t target = strtoull(words[1], NULL, 10);
  succeeds(mayfly_send_request(client, target, value_at(4, type_named(words[2])), &options, NULL));
}

static void answer(void) {
  size_t index = run.request_count - 1;
  while (index != 0 && run.requests[index].amount != (int64_t)number_at(1)) --index;
  const mayfly_reply_to* to = &run.requests[index].to;
  if (is(0, "fail")) {
    succeeds(mayfly_fail(client, to, bytes_at(2).data));
    return;
  }
  mayfly_type type = type_named(words[2]);
  type.role = MAYFLY_ROLE_RESPONSE;
  succeeds(mayfly_respond(client, to, value_at(3, type), false));
}

static const struct {
  const char* verb;
  void (*run)(void);
} handlers[] = {{"create", create},
                {"connect", connect_with_payload},
                {"join", join},
                {"disconnect", disconnect},
                {"begin", begin_frame},
                {"end", end_frame},
                {"interpolate", interpolate},
                {"predict", predict},
                {"write", write_component},
                {"delay", delay_or_release},
                {"release", delay_or_release},
                {"emit", emit},
                {"group", begin_group},
                {"commit", end_group},
                {"abort", end_group},
                {"check", check},
                {"locate", locate},
                {"request", request},
                {"respond", answer},
                {"fail", answer}};

int main(int count, char** arguments) {
  static char schema[1 << 20];
  FILE* file = count == 2 ? fopen(arguments[1], "rb") : NULL;
  if (file == NULL) return 2;
  descriptors = (mayfly_string){schema, fread(schema, 1, sizeof schema, file)};
  (void)fclose(file);

  while (puts("ready"), (void)fflush(stdout), fgets(line, sizeof line, stdin) != NULL) {
    if (conformance_run_network_line(line) != 0) continue;
    for (size_t index = 0; index < max_words; ++index) words[index] = strtok(index == 0 ? line : NULL, " \n");
    size_t index = 0;
    while (index < sizeof handlers / sizeof *handlers && !is(0, handlers[index].verb)) ++index;
    if (index == sizeof handlers / sizeof *handlers) return 2;
    handlers[index].run();
  }
  return mayfly_destroy(client);
}
