/* The code that docs/c.md quotes, beside that of examples/c. */
#include <mayfly/mayfly.h>

enum { HEALTH = 1001, DAMAGED = 1, FLAG = 1004, SNATCH = 1, CREATE_ENTITY = 1000001 };

void spawn_sparks(mayfly_entity entity, int64_t amount);
void place(mayfly_entity entity, float x);

void run_frame(mayfly_client client) {
  mayfly_begin_frame(client, NULL); /* Receives. */
  mayfly_events hits;
  mayfly_received_events(client, HEALTH, DAMAGED, &hits);
  for (size_t i = 0; i < hits.count; ++i) {
    int64_t amount;
    mayfly_get_int64(client, hits.items[i].value, MAYFLY_FIELD(1), &amount);
    spawn_sparks(hits.items[i].entity, amount);
  }
  mayfly_end_frame(client); /* Sends, and clears the news. */
}

void draw(mayfly_client client) {
  mayfly_components shown;
  mayfly_query(client, MAYFLY_POSITION, MAYFLY_INTERPOLATED, &shown);
  float x[256];
  for (size_t first = 0; first < shown.count; first += 256) {
    const size_t count = shown.count - first < 256 ? shown.count - first : 256;
    const mayfly_value start = shown.items[first].value;
    if (mayfly_get_column(client, start, count, MAYFLY_FIELD(1), MAYFLY_FLOAT, x, sizeof x[0]) != MAYFLY_OK) break;
    for (size_t i = 0; i < count; ++i) place(shown.items[first + i].entity, x[i]);
  }
}

void snatch(mayfly_client client, uint64_t flag_id, uint64_t own_id) {
  mayfly_value grab;
  mayfly_new_value(client, MAYFLY_REQUEST(FLAG, SNATCH), &grab);
  mayfly_set_uint64(client, grab, MAYFLY_FIELD(1, 1), own_id);
  mayfly_send_request(client, flag_id, grab, NULL, NULL);
}

void create_entity(mayfly_client client) {
  mayfly_value create;
  mayfly_new_value(client, MAYFLY_REQUEST(0, CREATE_ENTITY), &create);
  mayfly_set_json(client, create, "{\"entity\": {\"components\": {\"mayfly.Position\": {\"x\": 5}}}}");
  mayfly_send_request(client, 0, create, NULL, NULL);
}

void play_back(mayfly_client client, double elapsed) {
  mayfly_replay_advance(client, elapsed);
  for (bool is_due; mayfly_replay_is_frame_due(client, &is_due) == MAYFLY_OK && is_due;) run_frame(client);
}
