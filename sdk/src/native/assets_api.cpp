// The functions of worldhold_assets.h.
#include <cstdio>
#include <mutex>

#include "c_text.hpp"
#include "worldhold/packs/fetcher.hpp"
#include "worldhold_assets.h"

using namespace worldhold;

struct wh_assets {
  std::unique_ptr<packs::Fetcher> fetcher;
};

struct wh_request {
  /// The callback may run before the call that made the request has returned.
  const packs::Handle& adopt(const packs::Handle& started) {
    std::call_once(adopted, [&] { handle = started; });
    return *handle;
  }

  std::once_flag adopted, failed;
  std::optional<packs::Handle> handle;
  std::string error;
  bool is_zone = false;
  std::shared_ptr<wh_request> until_released;
};

namespace {

assets::Priority priority_of(uint32_t urgency, float rank) {
  using assets::Urgency;
  constexpr Urgency urgencies[] = {Urgency::soon, Urgency::blocking, Urgency::ahead, Urgency::idle};
  return {urgencies[std::min<uint32_t>(urgency, WH_IDLE)], rank};
}

std::shared_ptr<wh_request> new_request() {
  auto request = std::make_shared<wh_request>();
  return request->until_released = request;
}

wh_request* zone_request(const packs::Handle& handle) {
  const auto request = new_request();
  request->is_zone = true;
  request->adopt(handle);
  return request.get();
}

}  // namespace

wh_assets* wh_assets_open(const wh_assets_options* options, char error[WH_ERROR_SIZE]) {
  packs::FetcherOptions native{.fetch = {.source = sdk::text_or_empty(options->url)},
                               .cache = sdk::text_or_empty(options->cache)};
  if (options->key != nullptr) native.fetch.key = load<assets::PublicKey>(options->key);
  if (options->cache_bytes_max != 0) native.cache_bytes_max = options->cache_bytes_max;
  auto fetcher = packs::Fetcher::open(std::move(native));
  if (fetcher) return new wh_assets{std::move(*fetcher)};
  if (error != nullptr) std::snprintf(error, WH_ERROR_SIZE, "%s", fetcher.error().message.c_str());
  return nullptr;
}

void wh_assets_close(wh_assets* assets) {
  // First, since the last callbacks may still use `assets`.
  assets->fetcher->close();
  delete assets;
}

wh_request* wh_assets_request(wh_assets* assets, const char* name, const wh_request_options* options) {
  const wh_request_options given = options != nullptr ? *options : wh_request_options{};
  const auto request = new_request();
  packs::AssetRequest native{priority_of(given.urgency, given.rank)};
  native.placeholder = std::make_shared<const Buffer>(given.placeholder, given.placeholder + given.placeholder_size);
  if (given.on_done != nullptr) {
    native.on_done = [request, given](const packs::Handle& handle) {
      request->adopt(handle);
      given.on_done(given.context, request.get());
    };
  }
  request->adopt(assets->fetcher->request(sdk::text_or_empty(name), std::move(native)));
  return request.get();
}

wh_request* wh_assets_load(wh_assets* assets, const char* name) {
  const wh_request_options options{.urgency = WH_BLOCKING};
  wh_request* request = wh_assets_request(assets, name, &options);
  static_cast<void>(request->handle->wait());
  return request;
}

wh_request* wh_assets_enter_zone(wh_assets* assets, const char* zone) {
  return zone_request(assets->fetcher->enter_zone(sdk::text_or_empty(zone)));
}

wh_request* wh_assets_pin(wh_assets* assets, const char* zone) {
  return zone_request(assets->fetcher->pin(sdk::text_or_empty(zone)));
}

void wh_assets_unpin(wh_assets* assets, const char* zone) { assets->fetcher->unpin(sdk::text_or_empty(zone)); }

void wh_assets_download_rest(wh_assets* assets, uint64_t bytes_per_second) {
  assets->fetcher->download_rest(bytes_per_second);
}

void wh_assets_refresh(wh_assets* assets, uint64_t version) { assets->fetcher->refresh(version); }

void wh_request_progress(wh_request* request, wh_progress* progress) {
  const auto outcome = request->handle->outcome();
  const assets::Progress done = request->handle->progress();
  *progress = {
      outcome ? WH_ARRIVED : WH_WAITING, "", done.assets_done, done.assets_total, done.bytes_done, done.bytes_total};
  if (!outcome || *outcome) return;
  std::call_once(request->failed, [&] { request->error = outcome->error().message; });
  progress->state = WH_FAILED;
  progress->error = request->error.c_str();
}

const uint8_t* wh_request_data(wh_request* request, size_t* size) {
  const Bytes bytes = request->handle->bytes();
  *size = bytes.size();
  return bytes.data();
}

void wh_request_set_priority(wh_request* request, uint32_t urgency, float rank) {
  request->handle->set_priority(priority_of(urgency, rank));
}

void wh_request_release(wh_request* request) {
  if (!request->is_zone) request->handle->cancel();
  const auto last = std::move(request->until_released);
}
