#pragma once

#include <array>
#include <boost/pfr/core.hpp>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/ids.hpp"

// Writes and reads plain structs as their fields in the order declared. A view points into the bytes that it was read
// from. A type that is not plain specialises FieldCodec.
namespace worldhold {

template <class T>
struct FieldCodec;

template <class T>
void write_field(ByteWriter& out, const T& value) {
  FieldCodec<T>::write(out, value);
}

template <class T>
void read_field(ByteReader& in, T& value) {
  FieldCodec<T>::read(in, value);
}

template <class T>
struct FieldCodec {
  static constexpr bool is_text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;
  static constexpr bool is_bytes = std::is_same_v<T, Bytes>;

  static void write(ByteWriter& out, const T& value) {
    if constexpr (std::is_enum_v<T>) {
      write_field(out, value_of(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      out.fixed(value);
    } else if constexpr (std::is_unsigned_v<T>) {
      out.varint(value);
    } else if constexpr (std::is_signed_v<T>) {
      out.zigzag(value);
    } else if constexpr (is_text) {
      out.text(value);
    } else if constexpr (is_bytes) {
      out.sized(value);
    } else {
      boost::pfr::for_each_field(value, [&out](const auto& field) { write_field(out, field); });
    }
  }

  static void read(ByteReader& in, T& value) {
    if constexpr (std::is_enum_v<T>) {
      std::underlying_type_t<T> number{};
      read_field(in, number);
      value = static_cast<T>(number);
    } else if constexpr (std::is_floating_point_v<T>) {
      value = in.fixed<T>();
    } else if constexpr (std::is_unsigned_v<T>) {
      value = static_cast<T>(in.varint(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_signed_v<T>) {
      value = static_cast<T>(from_zigzag(in.varint(std::numeric_limits<std::make_unsigned_t<T>>::max())));
    } else if constexpr (is_text) {
      value = in.text();
    } else if constexpr (is_bytes) {
      value = in.sized();
    } else {
      boost::pfr::for_each_field(value, [&in](auto& field) { read_field(in, field); });
    }
  }
};

template <class T>
struct FieldCodec<std::vector<T>> {
  static void write(ByteWriter& out, const std::vector<T>& list) {
    out.varint(list.size());
    if constexpr (std::is_same_v<T, std::uint8_t>) return out.raw(list);
    for (const T& item : list) write_field(out, item);
  }
  static void read(ByteReader& in, std::vector<T>& list) {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      const Bytes bytes = in.sized();
      return list.assign(bytes.begin(), bytes.end());
    }
    // Each item takes a byte at least, so a false count cannot claim much memory.
    list.resize(static_cast<std::size_t>(in.varint(in.rest().size())));
    for (T& item : list) read_field(in, item);
  }
};

template <class T, std::size_t Count>
struct FieldCodec<std::array<T, Count>> {
  static void write(ByteWriter& out, const std::array<T, Count>& items) {
    for (const T& item : items) write_field(out, item);
  }
  static void read(ByteReader& in, std::array<T, Count>& items) {
    for (T& item : items) read_field(in, item);
  }
};

template <class T>
struct FieldCodec<std::optional<T>> {
  static void write(ByteWriter& out, const std::optional<T>& value) {
    out.varint(value ? 1 : 0);
    if (value) write_field(out, *value);
  }
  static void read(ByteReader& in, std::optional<T>& value) {
    value.reset();
    if (in.varint(1) == 1) read_field(in, value.emplace());
  }
};

template <class First, class Second>
struct FieldCodec<std::pair<First, Second>> {
  static void write(ByteWriter& out, const std::pair<First, Second>& pair) {
    write_field(out, pair.first);
    write_field(out, pair.second);
  }
  static void read(ByteReader& in, std::pair<First, Second>& pair) {
    read_field(in, pair.first);
    read_field(in, pair.second);
  }
};

/// Its place among the kinds, and then the value.
template <class... Kinds>
struct FieldCodec<std::variant<Kinds...>> {
  static void write(ByteWriter& out, const std::variant<Kinds...>& value) {
    out.varint(value.index());
    std::visit([&out](const auto& held) { write_field(out, held); }, value);
  }
  static void read(ByteReader& in, std::variant<Kinds...>& value) {
    const std::uint64_t kind = in.varint(sizeof...(Kinds) - 1);
    std::uint64_t place = 0;
    ((place++ == kind ? read_field(in, value.template emplace<Kinds>()) : void()), ...);
  }
};

template <class T>
Buffer to_bytes(const T& value) {
  Buffer bytes;
  ByteWriter out(bytes);
  write_field(out, value);
  return bytes;
}

/// Nothing if the bytes are not exactly one value.
template <class T>
std::optional<T> from_bytes(Bytes bytes) {
  std::optional<T> value(std::in_place);
  ByteReader in(bytes);
  read_field(in, *value);
  if (!in.finished()) value.reset();
  return value;
}

}  // namespace worldhold
