/* Plays the arena: it runs at the flag and shoots that way. Usage: arena-player [URL] */
#include <math.h>
#include <mayfly/mayfly.h>
#include <stdio.h>
#include <stdlib.h>

/* The ids in arena.proto. */
enum { HEALTH = 1001, STEERING = 1003, FLAG = 1004, MATCH = 1006, DAMAGED = 1, INPUT = 1, PLAYING = 1, OVER = 3 };

static mayfly_client client;

static void check(mayfly_status status) {
  if (status == MAYFLY_OK) return;
  fprintf(stderr, "%s\n", mayfly_last_error());
  exit(1);
}

static double number(mayfly_value value, mayfly_field field) {
  double result;
  check(mayfly_get_double(client, value, field, &result));
  return result;
}

static void steer(const mayfly_step* step) {
  mayfly_components flags;
  mayfly_pose me, flag = {0};
  check(mayfly_query(client, FLAG, MAYFLY_LATEST, &flags));
  if (flags.count != 0) check(mayfly_get_pose(client, flags.items[0].entity, &flag));
  check(mayfly_get_pose(client, step->entity, &me));
  const double angle = atan2(flag.position[2] - me.position[2], flag.position[0] - me.position[0]);
  check(mayfly_set_double(client, step->input, MAYFLY_FIELD(2, 1), cos(angle)));       /* run.x */
  check(mayfly_set_double(client, step->input, MAYFLY_FIELD(2, 3), sin(angle)));       /* run.z */
  check(mayfly_set_double(client, step->input, MAYFLY_FIELD(3, 1), flag.position[0])); /* target.x */
  check(mayfly_set_double(client, step->input, MAYFLY_FIELD(3, 3), flag.position[2])); /* target.z */
  check(mayfly_set_int64(client, step->input, MAYFLY_FIELD(4), true));                 /* fire */
}

/* The server's step also knows of walls and cars, and corrects this one there. */
static void run(const mayfly_step* step) {
  const mayfly_value position = step->state.items[0];
  for (uint32_t axis = 1; axis <= 3; axis += 2) {
    const double stride = number(step->input, MAYFLY_FIELD(2, axis)) * 8 * step->dt;
    check(mayfly_set_double(client, position, MAYFLY_FIELD(axis), number(position, MAYFLY_FIELD(axis)) + stride));
  }
}

int main(int argc, char** argv) {
  const mayfly_client_options options = {
      .size = sizeof options, .url = argc > 1 ? argv[1] : NULL, .join_payload = {"c", 1}};
  const uint32_t state[] = {MAYFLY_POSITION};
  const mayfly_prediction_options prediction = {
      .size = sizeof prediction, .input = MAYFLY_EVENT(STEERING, INPUT), .state = state, .state_count = 1};
  check(mayfly_create(&options, &client));
  check(mayfly_interpolate(client, MAYFLY_POSITION, NULL));
  check(mayfly_predict(client, &prediction));
  check(mayfly_connect(client, NULL, NULL));

  for (double phase = 0; phase != OVER; check(mayfly_wait(client, 1.0 / 60))) {
    const mayfly_frame* frame;
    check(mayfly_begin_frame(client, &frame));
    if (frame->disconnected) return fprintf(stderr, "%s\n", frame->disconnect_message.data), 1;

    mayfly_components matches;
    check(mayfly_query(client, MATCH, MAYFLY_LATEST, &matches));
    if (matches.count != 0) phase = number(matches.items[0].value, MAYFLY_FIELD(1));

    const mayfly_step* step;
    while (check(mayfly_next_step(client, &step)), step != NULL) {
      if (phase == PLAYING) step->kind == MAYFLY_STEP_INPUT ? steer(step) : run(step);
    }

    mayfly_events hits;
    check(mayfly_received_events(client, HEALTH, DAMAGED, &hits));
    for (size_t i = 0; i < hits.count; ++i) printf("a hit for %g\n", number(hits.items[i].value, MAYFLY_FIELD(1)));
    check(mayfly_end_frame(client));
  }

  uint64_t checksum;
  check(mayfly_get_checksum(client, &checksum));
  printf("state %llx\n", (unsigned long long)checksum);
  return mayfly_destroy(client);
}
