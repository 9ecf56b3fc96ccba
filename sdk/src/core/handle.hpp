#pragma once

#include "session.hpp"

/// A session, and the memory behind the pointers that the C functions return.
struct wh_client {
  static worldhold::Instant now() { return std::chrono::steady_clock::now(); }

  worldhold::client::Client& core() { return session.client(); }

  /// Keeps the message of a failure for wh_last_error.
  template <class T>
  bool check(const worldhold::Result<T>& result) {
    if (!result) error = result.error().message;
    return result.has_value();
  }

  worldhold::sdk::Session session;
  std::string server;  // Its URL, where the transport is the library's own.
  std::string error;
  std::string name, assets_url;
  std::vector<wh_entity> entities;
  std::vector<double> fields;
  struct ItemList {
    std::vector<worldhold::Item> owned;
    std::vector<wh_item> shown;
  };
  std::array<ItemList, WH_CHEST + 1> item_lists;
  std::unique_ptr<worldhold::DenseChunk> chunk;
  worldhold::Buffer saved_chunk;
  worldhold::HashMap<worldhold::ChunkPos, worldhold::ChunkVersion> cached_versions;
};
