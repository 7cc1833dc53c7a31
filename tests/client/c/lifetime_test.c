/* Usage: c_lifetime_test LIBRARY URL. Loads the library, makes and destroys clients at each stage of their lives, and
 * unloads it, again and again, as an editor's play button does. */
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <mayfly/mayfly.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...) require(((__typeof__(name)*)dlsym(library, #name))(__VA_ARGS__) == MAYFLY_OK, #name " succeeds")

static void require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "expected that %s\n", what);
  exit(1);
}

static int count_entries(const char* folder) {
  DIR* listing = opendir(folder);
  int count = 0;
  while (readdir(listing) != NULL) ++count;
  closedir(listing);
  return count;
}

static void press_play(const char* path, const char* url, int round) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  require(library != NULL, "the library loads");
  const mayfly_client_options options = {
      .size = sizeof options, .url = url, .join_payload = {"ann", 3}, .capture_keep_last = 5};
  mayfly_client client;
  CALL(mayfly_create, &options, &client);
  CALL(mayfly_interpolate, client, MAYFLY_POSITION, NULL);
  if (round % 4 != 0) CALL(mayfly_connect, client, NULL, NULL);
  for (bool has_world = round % 4 < 2; !has_world;) {
    const mayfly_frame* frame = NULL;
    CALL(mayfly_wait, client, 0.002);
    CALL(mayfly_begin_frame, client, &frame);
    require(!frame->disconnected, frame->disconnect_message.data);
    has_world = frame->synchronized;
    mayfly_components all;
    mayfly_string json;
    CALL(mayfly_query, client, MAYFLY_POSITION, MAYFLY_LATEST, &all);
    if (has_world) CALL(mayfly_get_json, client, all.items[0].value, &json);
    if (!has_world || round % 4 == 2) CALL(mayfly_end_frame, client);
  }
  CALL(mayfly_destroy, client);
  dlclose(library);
}

int main(int argc, char** argv) {
  require(argc == 3, "there is a library and a URL");
  const int threads = count_entries("/proc/self/task");
  const int files = count_entries("/proc/self/fd");
  size_t warm_bytes = 0;
  for (int round = 0; round < 72; ++round) {
    press_play(argv[1], argv[2], round);
    /* A joined thread stays in the list for a moment. */
    for (int tries = 0; tries < 100000 && count_entries("/proc/self/task") != threads;) ++tries;
    require(count_entries("/proc/self/task") == threads, "no thread is left");
    require(count_entries("/proc/self/fd") == files, "no file or socket is left");
    if (round == 7) warm_bytes = mallinfo2().uordblks;
  }
  const long growth = (long)(mallinfo2().uordblks - warm_bytes);
  printf("the heap has grown by %ld bytes in 64 rounds\n", growth);
  require(growth < 512, "no memory is left");
  return 0;
}
