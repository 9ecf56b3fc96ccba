// Joins a world, and prints the first player that it sees moving.
#include <stdio.h>
#include <threads.h>
#include <worldhold.h>

int main(int argc, char** argv) {
  if (argc != 3) return fprintf(stderr, "usage: watch URL NAME\n"), 2;
  char secret[WH_SECRET_SIZE];  // A game would save this, to come back under the same name.
  wh_make_secret(secret);
  wh_client* client = wh_connect(&(wh_options){.url = argv[1], .name = argv[2], .secret = secret});

  bool seen = false, ended = false;
  while (!seen && !ended) {
    wh_update(client);
    for (wh_event event; wh_poll_event(client, &event);) {
      if (event.kind != WH_EVENT_STATE || event.code == WH_PLAYING) continue;
      fprintf(stderr, "%s\n", event.text);
      ended = event.code == WH_ENDED;
    }
    size_t count;
    const wh_entity* entities = wh_entities(client, &count);
    for (size_t i = 0; i < count && !seen; ++i) {
      const char* name = wh_entity_name(client, entities[i].id);
      seen = entities[i].speed > 0 && name[0] != '\0';
      if (seen) printf("%s is moving at %.1f, %.1f, %.1f\n", name, entities[i].x, entities[i].y, entities[i].z);
    }
    thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
  }
  wh_destroy(client);
  return seen ? 0 : 1;
}
