// The asset fetcher for web/sdk/assets, which supplies all that it needs. An instance of the module holds one fetcher.
// Sizes and versions cross as doubles, which hold them exactly.
#include "worldhold/assets/fetcher.hpp"

#define IMPORT(name) __attribute__((import_module("assets"), import_name(#name))) host_##name
#define EXPORT(name) __attribute__((export_name("assets_" #name))) assets_##name

using namespace worldhold;
using assets::Hash;

extern "C" {
void IMPORT(hash)(const void* bytes, size_t size, void* hash);
bool IMPORT(verify)(const void* key, const void* message, size_t size, const void* signature);
bool IMPORT(decompress)(const void* frame, size_t frame_size, void* plain, size_t plain_size);
void IMPORT(start)(uint32_t transfer, const char* path, double offset, double size);
void IMPORT(abort)(uint32_t transfer);
bool IMPORT(contains)(const void* hash);
/// These two return the size of what `take` then copies; -1 if there is none, and -2 for "later".
int IMPORT(get)(const void* hash);
int IMPORT(recall)(const char* name);
void IMPORT(take)(void* to);
void IMPORT(put)(const void* hash, bool is_manifest, const void* bytes, size_t size);
void IMPORT(remove)(const void* hash);
double IMPORT(room)();
void IMPORT(pin)(const char* group, double version, const void* hash);
void IMPORT(release)(const char* group, double version);
void IMPORT(remember)(const char* name, const void* bytes, size_t size);
/// `error` is null on success. `progress` is as assets_progress gives it.
void IMPORT(done)(uint32_t request, const char* error, const void* bytes, size_t size, const double* progress);
}

namespace {

class Browser final : public assets::Algorithms, public assets::Http, public assets::Cache {
 public:
  Hash hash(Bytes bytes) override {
    Hash result;
    host_hash(bytes.data(), bytes.size(), result.data());
    return result;
  }
  bool verify(const assets::PublicKey& key, Bytes message, const assets::Signature& signature) override {
    return host_verify(key.data(), message.data(), message.size(), signature.data());
  }
  bool decompress(Bytes frame, MutableBytes plain) override {
    return host_decompress(frame.data(), frame.size(), plain.data(), plain.size());
  }

  void start(assets::TransferId id, const assets::Get& get) override {
    host_start(id, get.path.c_str(), get.offset, get.size);
  }
  void abort(assets::TransferId id) override { host_abort(id); }

  bool contains(const Hash& key) override { return host_contains(key.data()); }
  assets::Presence get(const Hash& key, Kind /*kind*/, Buffer& stored) override {
    const int size = host_get(key.data());
    stored = taken(size);
    return size >= 0 ? assets::Presence::here : size == -1 ? assets::Presence::absent : assets::Presence::later;
  }
  Result<void> put(const Hash& key, Kind kind, Bytes stored) override {
    host_put(key.data(), kind == Kind::manifest, stored.data(), stored.size());
    return {};
  }
  void remove(const Hash& key) override { host_remove(key.data()); }
  std::uint64_t room() override { return host_room(); }
  void pin(const std::string& group, assets::Version version, const Hash& key) override {
    host_pin(group.c_str(), version, key.data());
  }
  void release(const std::string& group, assets::Version version) override { host_release(group.c_str(), version); }
  Buffer recall(const std::string& name) override { return taken(host_recall(name.c_str())); }
  Result<void> remember(const std::string& name, Bytes value) override {
    host_remember(name.c_str(), value.data(), value.size());
    return {};
  }
  /// The host writes after each pump.
  Result<void> flush(bool /*durable*/) override { return {}; }

 private:
  static Buffer taken(int size) {
    Buffer bytes(std::max(size, 0));
    if (size > 0) host_take(bytes.data());
    return bytes;
  }
};

Browser browser;
std::optional<assets::Fetcher> fetcher;

Instant time_now() { return std::chrono::steady_clock::now(); }

const double* numbers_of(const assets::Progress& progress) {
  static std::array<double, 4> numbers;
  const std::array counts{progress.assets_done, progress.assets_total, progress.bytes_done, progress.bytes_total};
  std::copy(counts.begin(), counts.end(), numbers.begin());
  return numbers.data();
}

std::shared_ptr<assets::Receiver> reporter_for(uint32_t request) {
  return std::make_shared<assets::Collector>(
      [request](const Result<Buffer>& outcome, const assets::Progress& progress) {
        const Bytes bytes = outcome ? Bytes(*outcome) : Bytes();
        host_done(request, outcome ? nullptr : outcome.error().message.c_str(), bytes.data(), bytes.size(),
                  numbers_of(progress));
      });
}

/// A zone's assets only go into the cache.
class ZoneReporter final : public assets::Receiver {
 public:
  explicit ZoneReporter(uint32_t request) : request_(request) {}
  void done(const Result<void>& outcome, const assets::Progress& progress) override {
    host_done(request_, outcome ? nullptr : outcome.error().message.c_str(), nullptr, 0, numbers_of(progress));
  }

 private:
  uint32_t request_;
};

}  // namespace

extern "C" {

void EXPORT(open)(const char* source, const uint8_t* key, uint32_t seed) {
  assets::FetchOptions options{.source = source, .connections = 6, .seed = seed};
  if (key != nullptr) options.key = load<assets::PublicKey>(key);
  fetcher.emplace(assets::Host{browser, browser, browser}, options);
}

uint32_t EXPORT(request)(uint32_t request, const char* name, assets::Urgency urgency, float rank) {
  return fetcher->start({.names = {name}, .priority = {urgency, rank}}, reporter_for(request));
}

uint32_t EXPORT(zone)(uint32_t request, const char* zone, bool pin) {
  const auto reporter = std::make_shared<ZoneReporter>(request);
  return pin ? fetcher->pin(zone, reporter) : fetcher->enter_zone(zone, reporter);
}

void EXPORT(unpin)(const char* zone) { fetcher->unpin(zone); }
void EXPORT(prioritise)(uint32_t job, assets::Urgency urgency, float rank) {
  fetcher->reprioritise(job, {urgency, rank});
}
void EXPORT(cancel)(uint32_t job) { fetcher->cancel(job); }
const double* EXPORT(progress)(uint32_t job) { return numbers_of(fetcher->progress(job).value_or(assets::Progress())); }
void EXPORT(download_rest)(double bytes_per_second) { fetcher->download_rest(bytes_per_second); }
void EXPORT(refresh)(double version) { fetcher->refresh(version); }
double EXPORT(version)() { return fetcher->status().version; }

/// A negative offset stands for none.
void EXPORT(reply)(uint32_t transfer, int status, double offset, uint32_t retry_after_seconds) {
  assets::Reply reply{.status = status, .retry_after = std::chrono::seconds(retry_after_seconds)};
  if (offset >= 0) reply.offset = offset;
  fetcher->handle_reply(transfer, reply, time_now());
}

void EXPORT(data)(uint32_t transfer, const uint8_t* bytes, size_t size) {
  fetcher->handle_data(transfer, {bytes, size}, time_now());
}
void EXPORT(end)(uint32_t transfer, const char* failure) { fetcher->handle_end(transfer, failure, time_now()); }
void EXPORT(cache_ready)() { fetcher->handle_cache_ready(); }

/// The milliseconds until it is due again, or -1.
double EXPORT(pump)() {
  const std::optional<Instant> due = fetcher->pump(time_now());
  return due ? std::max(std::chrono::duration<double, std::milli>(*due - time_now()).count(), 0.0) : -1;
}
}
