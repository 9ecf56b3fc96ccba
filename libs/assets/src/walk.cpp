#include "walk.hpp"

#include <algorithm>

namespace worldhold::assets {
namespace {

using State = Walk::Stride::State;

bool is_folder(const std::string& name) { return !name.empty() && name.back() == '/'; }

void sort_ranges(std::vector<NameRange>& ranges) {
  std::sort(ranges.begin(), ranges.end(), [](const NameRange& a, const NameRange& b) { return a.first < b.first; });
}

/// Zones may share assets.
std::vector<NameRange> united(std::vector<NameRange> ranges) {
  sort_ranges(ranges);
  std::vector<NameRange> apart;
  for (NameRange& range : ranges) {
    if (apart.empty() || apart.back().end < range.first) {
      apart.push_back(std::move(range));
    } else if (apart.back().end < range.end) {
      apart.back().end = std::move(range.end);
    }
  }
  return apart;
}

}  // namespace

bool names_one_asset(const Request& request) {
  return request.scope == Request::Scope::assets && request.names.size() == 1 && !is_folder(request.names.front());
}

Walk::Walk(BlobStore& store, std::shared_ptr<Manifest> manifest, const Request& request)
    : store_(store), manifest_(std::move(manifest)), request_(request), one_name_(names_one_asset(request)) {
  if (!one_name_) direct_ = false;
  if (request.scope == Request::Scope::assets) select_names();
  if (request.scope == Request::Scope::everything) {
    ranges_ = {NameRange::all()};
    assets_expected_ = manifest_->root().assets;
    bytes_expected_ = manifest_->root().bytes;
    selected_ = true;
  }
}

void Walk::select_names() {
  for (const std::string& name : request_.names) {
    ranges_.push_back(is_folder(name) ? NameRange{name, name + '\xff'} : NameRange::between(name, name));
  }
  sort_ranges(ranges_);
  ranges_.erase(std::unique(ranges_.begin(), ranges_.end()), ranges_.end());
  selected_ = true;
}

Result<void> Walk::select_zones(Stride& stride) {
  const auto list = read(manifest_->root().zones, stride);
  if (!list || !*list) return list.map([](const auto&) {});
  const auto zones = decode_zones(**list);
  if (!zones) return fail(zones.error());

  std::vector<const Zone*> chosen;
  for (const std::string& name : request_.names) {
    const auto zone = std::find_if(zones->begin(), zones->end(), [&](const Zone& z) { return z.name == name; });
    if (zone == zones->end()) return fail(Errc::invalid_argument, "there is no zone '" + name + "'");
    if (request_.scope == Request::Scope::zones) {
      chosen.push_back(&*zone);
    } else {
      for (const std::uint32_t neighbour : zone->neighbours) chosen.push_back(&(*zones)[neighbour]);
    }
  }
  std::vector<NameRange> ranges;
  for (const Zone* zone : chosen) {
    const auto members = read(zone->members, stride);
    if (!members) return fail(members.error());
    if (!*members) continue;
    const auto more = decode_ranges(**members);
    if (!more) return fail(more.error());
    ranges.insert(ranges.end(), more->begin(), more->end());
  }
  if (stride.state != State::going) return {};
  if (chosen.size() == 1) {
    assets_expected_ = chosen.front()->assets;
    bytes_expected_ = chosen.front()->bytes;
  }
  ranges_ = united(std::move(ranges));
  selected_ = true;
  return {};
}

Result<SharedBuffer> Walk::read(const Blob& blob, Stride& stride) {
  if (const auto lost = lost_.find(blob.hash); lost != lost_.end()) return fail(lost->second);
  SharedBuffer plain;
  const Presence presence = store_.read_manifest(blob, plain);
  if (presence == Presence::here) stride.sources.push_back(blob.hash);
  if (presence == Presence::later) stride.state = State::waiting_for_cache;
  if (presence == Presence::absent) want(blob, stride);
  return plain;
}

void Walk::want(const Blob& blob, Stride& stride) {
  if (stride.state == State::going) stride.state = State::waiting_for_network;
  if (on_the_way_.insert(blob.hash).second) stride.wanted.push_back(blob);
}

void Walk::settle(const Blob& blob, std::optional<Error> error) {
  on_the_way_.erase(blob.hash);
  if (error) lost_.emplace(blob.hash, std::move(*error));
}

Walk::Stride Walk::step(Urgency urgency) {
  Stride stride;
  if (!selected_) {
    if (auto chosen = select_zones(stride); !chosen) {
      stride.failure = {"", chosen.error()};
      selected_ = true;
    }
    return stride;
  }
  if (range_ >= ranges_.size()) return {.state = State::finished};

  const NameRange rest{std::max(from_, ranges_[range_].first), ranges_[range_].end};
  auto slice = manifest_->slice(store_, rest, urgency != Urgency::blocking && !direct_.value_or(false));
  if (!slice) {
    pass(rest.end, slice.error(), stride);
  } else if (slice->presence == Presence::later) {
    stride.state = State::waiting_for_cache;
  } else if (slice->presence == Presence::absent) {
    wait_for(*slice, stride);
  } else {
    stride.entries = std::move(slice->entries);
    stride.sources = std::move(slice->sources);
    pass(slice->end, std::nullopt, stride);
  }
  return stride;
}

void Walk::wait_for(const Slice& slice, Stride& stride) {
  if (slice.needs_deltas && !direct_) {
    direct_ = manifest_->spend_direct_lookup();
    return;
  }
  for (const Blob& blob : slice.needed) {
    const auto lost = lost_.find(blob.hash);
    if (lost == lost_.end()) continue;
    if (!slice.needs_deltas) return pass(slice.end, lost->second, stride);
    direct_ = true;
    return;
  }
  for (const Blob& blob : slice.needed) want(blob, stride);
  if (one_name_ || !slice.parent || stride.wanted.empty()) return;
  // Its siblings lie next to it, and would each cost a round trip later.
  for (const Blob& blob : children_within(*slice.parent, from_, std::span(ranges_).subspan(range_))) {
    const bool known = store_.in_memory(blob) || lost_.count(blob.hash) != 0 || store_.cache().contains(blob.hash);
    if (!known && blob.size != 0) want(blob, stride);
  }
}

void Walk::pass(const std::string& end, std::optional<Error> error, Stride& stride) {
  const NameRange& range = ranges_[range_];
  const bool named = request_.scope == Request::Scope::assets;
  range_had_assets_ |= !stride.entries.empty() || error;
  if (error && named && !is_folder(range.first)) {
    stride.failure = {range.first, *error};
  } else if (error) {
    const std::string& from = std::max(from_, range.first);
    stride.failure = {"", fail(from.empty() ? "the manifest" : "the manifest from '" + from + "'", *error).value()};
  }
  from_ = end;
  if (end != range.end) return;
  if (named && !range_had_assets_) {
    const char* const cause = is_folder(range.first) ? "there is no such folder" : "there is no such asset";
    stride.failure = {range.first, Error{Errc::not_found, cause}};
  }
  ++range_;
  from_.clear();
  range_had_assets_ = false;
}

}  // namespace worldhold::assets
