// A player for the Windows library, whose transport is its standard input and output. Each payload follows its size in
// two bytes. An empty one from the player asks for what has come, and an empty one from the test ends that.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <worldhold.h>

static void do_nothing(void* context) { (void)context; }

static void send_payload(void* context, const uint8_t* payload, size_t size) {
  (void)context;
  fwrite(&(uint16_t){(uint16_t)size}, 2, 1, stdout);
  fwrite(payload, 1, size, stdout);
}

static void take_payloads(void* context, wh_client* client) {
  static uint8_t payload[UINT16_MAX];
  send_payload(context, payload, 0);
  fflush(stdout);
  for (uint16_t size; fread(&size, 2, 1, stdin) == 1 && size > 0;)
    wh_transport_received(client, payload, fread(payload, 1, size, stdin));
}

int main(void) {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
  const wh_transport transport = {.open = do_nothing, .poll = take_payloads, .send = send_payload, .close = do_nothing};
  wh_client* client = wh_create(&transport, false);
  wh_mesher* mesher = wh_mesher_create();
  wh_player player = {0};
  bool edited = false, saved = false;
  uint32_t quads = 0;
  while (!saved && !feof(stdin)) {
    wh_update(client);
    for (wh_event event; wh_poll_event(client, &event);) saved = saved || event.kind == WH_EVENT_EDIT_SAVED;
    if (edited || !wh_land_complete(client) || !wh_get_player(client, &player)) continue;
    wh_mesh mesh;
    for (wh_mesh_job job; wh_next_mesh_job(client, 32, &job);)
      quads += job.size > 0 && wh_mesher_run(mesher, job.data, job.size, &mesh) ? mesh.opaque_quads : 0;
    edited = wh_edit(client, (int32_t)player.x, (int32_t)player.y + 4, (int32_t)player.z, 1) != 0;
  }
  // The land that it has generated itself, down a column far from its edit.
  fprintf(stderr, "{\"at\": [%d, %d, %d], \"quads\": %u, \"column\": [", (int)player.x, (int)player.y + 4,
          (int)player.z, quads);
  for (int y = -20; y <= 40; ++y) fprintf(stderr, "%d%s", wh_voxel(client, 21, y, -17), y < 40 ? "," : "]}\n");
  wh_mesher_destroy(mesher);
  wh_destroy(client);
  return saved ? 0 : 1;
}
