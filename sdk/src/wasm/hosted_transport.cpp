// What the WebAssembly module has beside worldhold.h: a transport whose functions it imports.
#include "worldhold.h"

extern "C" {

__attribute__((import_module("transport"), import_name("open"))) void hosted_open(void* context);
__attribute__((import_module("transport"), import_name("send"))) void hosted_send(void* context, const uint8_t* payload,
                                                                                  size_t size);
__attribute__((import_module("transport"), import_name("close"))) void hosted_close(void* context);

__attribute__((export_name("wh_create_hosted"))) wh_client* wh_create_hosted(bool thin) {
  const wh_transport transport{.open = hosted_open, .send = hosted_send, .close = hosted_close};
  return wh_create(&transport, thin);
}
}
