// Streams a game's assets: see docs/assets.md. It is in the Linux library alone.
//
// It works on a thread of its own, and any thread may call it.
#ifndef WORLDHOLD_ASSETS_H
#define WORLDHOLD_ASSETS_H

#include "worldhold.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wh_assets wh_assets;
typedef struct wh_request wh_request;

enum { WH_KEY_SIZE = 32, WH_ERROR_SIZE = 512 };

/// Zero the fields that you do not need.
typedef struct wh_assets_options {
  const char* url;           ///< Of the published folder, or its path.
  const uint8_t* key;        ///< WH_KEY_SIZE bytes. Without it, the cache trusts the first key that it sees.
  const char* cache;         ///< A folder, which several processes may share. Without it, nothing is kept.
  uint64_t cache_bytes_max;  ///< 16 GiB without it.
} wh_assets_options;

/// Needs no network. Null on failure, with the cause in `error` unless that is null.
WH_API wh_assets* wh_assets_open(const wh_assets_options* options, char error[WH_ERROR_SIZE]);
/// Fails the requests that are at work. They still have to be released.
WH_API void wh_assets_close(wh_assets* assets);

typedef enum wh_urgency { WH_SOON, WH_BLOCKING, WH_AHEAD, WH_IDLE } wh_urgency;
typedef enum wh_request_state { WH_WAITING, WH_ARRIVED, WH_FAILED } wh_request_state;

typedef struct wh_request_options {
  uint32_t urgency;            ///< A wh_urgency.
  float rank;                  ///< Within an urgency the least goes first, so a distance serves.
  const uint8_t* placeholder;  ///< It is copied.
  size_t placeholder_size;
  /// Runs once on the fetcher's thread, however the request ends, and even if it has been released. It may not wait.
  void (*on_done)(void* context, wh_request* request);
  void* context;
} wh_request_options;

// None of these returns null, and `options` may be null.

WH_API wh_request* wh_assets_request(wh_assets* assets, const char* name, const wh_request_options* options);
/// Overtakes all that is queued, and returns once the request has ended.
WH_API wh_request* wh_assets_load(wh_assets* assets, const char* name);
/// Prefetches a zone and then its neighbours, in place of the zone before.
WH_API wh_request* wh_assets_enter_zone(wh_assets* assets, const char* zone);
/// Keeps a zone for offline use, and up to date, in later runs too.
WH_API wh_request* wh_assets_pin(wh_assets* assets, const char* zone);

WH_API void wh_assets_unpin(wh_assets* assets, const char* zone);
/// Downloads all the rest in idle time, until the cache is full. 0 stops that.
WH_API void wh_assets_download_rest(wh_assets* assets, uint64_t bytes_per_second);
/// Moves on to the `version` of a WH_EVENT_ASSETS. Ask again for what you hold: what has not changed is in the cache.
WH_API void wh_assets_refresh(wh_assets* assets, uint64_t version);

typedef struct wh_progress {
  uint32_t state;     ///< A wh_request_state.
  const char* error;  ///< Why it has failed. It lasts as long as the request.
  uint64_t assets_done, assets_total, bytes_done, bytes_total;
} wh_progress;

WH_API void wh_request_progress(wh_request* request, wh_progress* progress);
/// The asset once it has arrived, and until then the placeholder. Both last as long as the request.
WH_API const uint8_t* wh_request_data(wh_request* request, size_t* size);
WH_API void wh_request_set_priority(wh_request* request, uint32_t urgency, float rank);
/// Cancels a request for an asset that is still at work. A zone goes on.
WH_API void wh_request_release(wh_request* request);

#ifdef __cplusplus
}
#endif

#endif
