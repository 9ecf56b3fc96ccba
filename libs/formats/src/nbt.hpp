#pragma once

#include <array>
#include <iterator>
#include <optional>
#include <string_view>

#include "big_endian.hpp"
#include "worldhold/base/error.hpp"

// Minecraft's Named Binary Tags. Reading builds no tree and takes no memory: a tag is a view of checked bytes.
namespace worldhold::formats::nbt {

enum class Type : std::uint8_t {
  end,
  int8,
  int16,
  int32,
  int64,
  float32,
  float64,
  int8_array,
  string,
  list,
  compound,
  int32_array,
  int64_array,
};

class Children;

/// A missing tag has the type `end`. Asking a tag for what another type holds gives nothing.
struct Tag {
  Type type = Type::end;
  std::string_view name;
  Bytes payload;

  explicit operator bool() const { return type != Type::end; }
  /// This tag, or `other` if it is missing.
  Tag or_else(const Tag& other) const { return *this ? *this : other; }

  /// Of any width up to 32 bits.
  std::optional<std::int32_t> integer() const;
  std::string_view text() const { return type == Type::string ? text_of(payload.subspan(2)) : std::string_view{}; }
  /// The big-endian elements of an array of the given type.
  Bytes elements(Type array) const { return type == array ? payload.subspan(4) : Bytes{}; }
  std::size_t list_size() const;
  /// A list's items or a compound's fields.
  Children children() const;

  /// A compound's fields of these names, found in one pass that ends at the last of them.
  template <class... Names>
  std::array<Tag, sizeof...(Names)> pick(const Names&... names) const;
  Tag operator[](std::string_view field) const;
};

/// A range that is its own iterator.
class Children {
 public:
  explicit Children(const Tag& parent);
  Children begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t) const { return !current_; }
  const Tag& operator*() const { return current_; }
  Children& operator++();

 private:
  const std::uint8_t* next_;
  Tag current_;
  bool named_ = false;
  std::size_t items_left_ = 0;
};

inline Children Tag::children() const { return Children(*this); }

template <class... Names>
std::array<Tag, sizeof...(Names)> Tag::pick(const Names&... names) const {
  std::array<Tag, sizeof...(Names)> found;
  if (type != Type::compound) return found;
  for (const Tag& field : children()) {
    std::size_t place = 0;
    ((field.name == names ? void(found[place++] = field) : void(++place)), ...);
    if (std::all_of(found.begin(), found.end(), [](const Tag& tag) { return !!tag; })) break;
  }
  return found;
}

inline Tag Tag::operator[](std::string_view field) const { return pick(field)[0]; }

/// Checks a whole document and gives its root compound.
[[nodiscard]] Result<Tag> parse(Bytes document);
/// Likewise for a compound's payload alone.
[[nodiscard]] Result<Tag> parse_compound(Bytes payload);

/// Appends named tags. The caller closes each compound that it opens.
class Writer {
 public:
  explicit Writer(Buffer& out) : out_(out) {}

  /// The payload is the caller's to write.
  ByteWriter& open(Type type, std::string_view name);
  void close() { out_.fixed(Type::end); }
  void int16(std::string_view name, std::uint16_t value) { write_big(open(Type::int16, name), value); }
  void int32(std::string_view name, std::int32_t value) { write_big(open(Type::int32, name), value); }
  void text(std::string_view name, std::string_view value) { write_short_text(open(Type::string, name), value); }
  void int32_array(std::string_view name, std::initializer_list<std::int32_t> values);
  void open_list(std::string_view name, Type items, std::size_t count);
  void copy(const Tag& tag) { open(tag.type, tag.name).raw(tag.payload); }

 private:
  ByteWriter out_;
};

}  // namespace worldhold::formats::nbt
