/* Usage: bindings-c URL. Adds up x and z of every update to a Position, and prints the CPU nanoseconds that a frame
 * takes for each update, and the sum. */
#include <mayfly/mayfly.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_FRAMES = 50, BATCH = 256 };

static void check(mayfly_status status) {
  if (status == MAYFLY_OK) return;
  fprintf(stderr, "%s\n", mayfly_last_error());
  exit(1);
}

static double thread_cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double add_up(mayfly_client client, mayfly_updates updates) {
  double sum = 0, x[BATCH], z[BATCH];
  for (size_t first = 0; first < updates.count; first += BATCH) {
    const size_t count = updates.count - first < BATCH ? updates.count - first : BATCH;
    check(mayfly_get_column(client, updates.items[first].value, count, MAYFLY_FIELD(1), MAYFLY_DOUBLE, x, sizeof *x));
    check(mayfly_get_column(client, updates.items[first].value, count, MAYFLY_FIELD(3), MAYFLY_DOUBLE, z, sizeof *z));
    for (size_t index = 0; index < count; ++index) sum += x[index] + z[index];
  }
  return sum;
}

int main(int argc, char** argv) {
  const struct timespec frame_period = {.tv_nsec = 5000000};
  mayfly_client client;
  check(mayfly_create(NULL, &client));
  check(mayfly_connect(client, argc == 2 ? argv[1] : NULL, NULL));
  double sum = 0, cpu_ns = 0, timed_updates = 0;
  int busy_frames = 0;
  for (bool is_over = false; !is_over; nanosleep(&frame_period, NULL)) {
    const double started = thread_cpu_ns();
    const mayfly_frame* frame;
    mayfly_updates updates;
    check(mayfly_begin_frame(client, &frame));
    check(mayfly_received_updates(client, MAYFLY_POSITION, &updates));
    sum += add_up(client, updates);
    is_over = frame->disconnected;
    check(mayfly_end_frame(client));
    if (updates.count == 0 || ++busy_frames <= WARM_UP_FRAMES) continue;
    cpu_ns += thread_cpu_ns() - started;
    timed_updates += (double)updates.count;
  }
  printf("%.2f %.0f\n", cpu_ns / timed_updates, sum);
  return mayfly_destroy(client);
}
