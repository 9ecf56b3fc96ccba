#pragma once

#include <memory>
#include "worldhold/base/fields.hpp"
#include "worldhold/model/mail.hpp"

namespace worldhold {

// How a tape holds the types that are no plain structs.

template <>
struct FieldCodec<VoxelMask> {
  static void write(ByteWriter& out, const VoxelMask& mask) {
    VoxelMask::Rows rows;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = mask.row(static_cast<int>(i));
    out.fixed(rows);
  }
  static void read(ByteReader& in, VoxelMask& mask) { mask = VoxelMask(in.fixed<VoxelMask::Rows>()); }
};

template <>
struct FieldCodec<LoadedChunk> {
  static void write(ByteWriter& out, const LoadedChunk& chunk) {
    each(chunk, [&](const auto& field) { write_field(out, field); });
    write_field(out, chunk.voxels != nullptr);
    if (!chunk.voxels) return;
    const auto dense = std::make_unique<DenseChunk>();
    chunk.voxels->unpack(*dense);
    out.raw({reinterpret_cast<const std::uint8_t*>(dense->data()), sizeof *dense});
  }
  static void read(ByteReader& in, LoadedChunk& chunk) {
    each(chunk, [&](auto& field) { read_field(in, field); });
    if (in.varint(1) == 1) chunk.voxels = std::make_unique<Chunk>(in.fixed<DenseChunk>());
  }
  static void each(auto& chunk, const auto& visit) {
    visit(chunk.request);
    visit(chunk.damaged);
    visit(chunk.version);
    visit(chunk.collision.solid);
    visit(chunk.collision.liquid);
    visit(chunk.collision.densities);
    visit(chunk.collision.uniform_density);
    visit(chunk.touched);
  }
};

template <>
struct FieldCodec<std::shared_ptr<const std::string>> {
  static void write(ByteWriter& out, const std::shared_ptr<const std::string>& text) { out.text(text ? *text : ""); }
  static void read(ByteReader& in, std::shared_ptr<const std::string>& text) {
    if (const std::string_view held = in.text(); !held.empty()) text = std::make_shared<const std::string>(held);
  }
};

template <>
struct FieldCodec<LoadedAvatar> {
  using Either = std::variant<StoredAvatar, Error>;
  static void write(ByteWriter& out, const LoadedAvatar& loaded) {
    write_field(out, std::pair(std::pair(loaded.session, loaded.role),
                               loaded.avatar ? Either(*loaded.avatar) : Either(loaded.avatar.error())));
  }
  static void read(ByteReader& in, LoadedAvatar& loaded) {
    Either either;
    read_field(in, loaded.session);
    read_field(in, loaded.role);
    read_field(in, either);
    loaded.avatar = either.index() == 0 ? Result<StoredAvatar>(std::get<0>(either)) : fail(std::get<1>(either));
  }
};

template <>
struct FieldCodec<RecentKeys> {
  static void write(ByteWriter& out, const RecentKeys& keys) { keys.write(out); }
  static void read(ByteReader& in, RecentKeys& keys) { keys.read(in); }
};

template <>
struct FieldCodec<Party> {
  static void write(ByteWriter& out, const Party& party) { write_field(out, std::pair(party.id, party.place)); }
  static void read(ByteReader& in, Party& party) {
    read_field(in, party.id);
    read_field(in, party.place);
  }
};

// Not as a plain struct, since that would try to copy its chunks.
template <>
struct FieldCodec<Inbox> {
  static void write(ByteWriter& out, const Inbox& inbox) {
    each(inbox, [&](const auto& field) { write_field(out, field); });
  }
  static void read(ByteReader& in, Inbox& inbox) {
    each(inbox, [&](auto& field) { read_field(in, field); });
  }
  static void each(auto& inbox, const auto& visit) {
    visit(inbox.progress);
    visit(inbox.chunks);
    visit(inbox.avatars);
    visit(inbox.holders);
  }
};

}  // namespace worldhold
