#include "nbt.hpp"

#include <algorithm>

namespace worldhold::formats::nbt {
namespace {

constexpr int depth_max = 512;  // Minecraft's own limit.

/// 0 for a type whose size varies.
constexpr std::size_t fixed_bytes(Type type) {
  constexpr std::uint8_t sizes[] = {0, 1, 2, 4, 8, 4, 8};
  return type <= Type::float64 ? sizes[static_cast<int>(type)] : 0;
}

/// Some writers give an empty list a negative count.
std::size_t read_list_size(ByteReader& in) { return std::max(read_big<std::int32_t>(in), 0); }

/// Steps over payloads, and checks them on the way.
struct Skipper {
  ByteReader in;
  const char* fault = "is cut short";

  void skip(Type type, int depth) {
    if (const std::size_t bytes = fixed_bytes(type)) {
      in.raw(bytes);
    } else if (type == Type::string) {
      read_short_text(in);
    } else {
      skip_container(type, depth);
    }
  }

  void skip_container(Type type, int depth) {
    if (depth > depth_max) return reject("nests past the limit of 512 levels");
    if (type == Type::compound) {
      for (Type field = in.fixed<Type>(); field != Type::end; field = in.fixed<Type>()) {
        read_short_text(in);
        skip(field, depth + 1);
      }
    } else if (type == Type::list) {
      const auto items = in.fixed<Type>();
      std::size_t left = read_list_size(in);
      if (fixed_bytes(items) != 0) return void(in.raw(left * fixed_bytes(items)));
      for (; left > 0 && in.ok(); --left) skip(items, depth + 1);
    } else if (type == Type::int8_array || type == Type::int32_array || type == Type::int64_array) {
      const std::uint64_t width = type == Type::int8_array ? 1 : type == Type::int32_array ? 4 : 8;
      in.raw(read_big<std::uint32_t>(in) * width);
    } else {
      reject("holds a tag of no known type");
    }
  }

  void reject(const char* why) {
    if (in.ok()) fault = why;
    in.reject();
  }
};

}  // namespace

std::optional<std::int32_t> Tag::integer() const {
  if (type == Type::int8) return load<std::int8_t>(payload.data());
  if (type == Type::int16) return load_big<std::int16_t>(payload.data());
  if (type == Type::int32) return load_big<std::int32_t>(payload.data());
  return std::nullopt;
}

std::size_t Tag::list_size() const {
  if (type != Type::list) return 0;
  ByteReader in(payload.subspan(1));
  return read_list_size(in);
}

Children::Children(const Tag& parent)
    : rest_(parent.payload), named_(parent.type == Type::compound), items_left_(parent.list_size()) {
  if (items_left_ > 0) {
    current_.type = static_cast<Type>(rest_[0]);
    rest_ = rest_.subspan(5);
  }
  ++*this;
}

Children& Children::operator++() {
  Skipper skipper{ByteReader(rest_)};
  if (named_) {
    current_.type = skipper.in.fixed<Type>();
  } else if (items_left_-- == 0) {
    current_.type = Type::end;
  }
  if (!current_) return *this;
  if (named_) current_.name = read_short_text(skipper.in);
  const Bytes from = skipper.in.rest();
  skipper.skip(current_.type, 0);
  rest_ = skipper.in.rest();
  current_.payload = from.first(from.size() - rest_.size());
  return *this;
}

Result<Tag> parse(Bytes document) {
  ByteReader in(document);
  if (in.fixed<Type>() != Type::compound) return fail(Errc::corrupt, "it holds no NBT data");
  read_short_text(in);
  return parse_compound(in.rest());
}

Result<Tag> parse_compound(Bytes payload) {
  Skipper skipper{ByteReader(payload)};
  skipper.skip(Type::compound, 0);
  if (!skipper.in.ok()) return fail(Errc::corrupt, std::string("its NBT data ") + skipper.fault);
  return Tag{Type::compound, {}, payload.first(payload.size() - skipper.in.rest().size())};
}

ByteWriter& Writer::open(Type type, std::string_view name) {
  out_.fixed(type);
  write_short_text(out_, name);
  return out_;
}

void Writer::int32_array(std::string_view name, std::initializer_list<std::int32_t> values) {
  write_big(open(Type::int32_array, name), static_cast<std::int32_t>(values.size()));
  for (const std::int32_t value : values) write_big(out_, value);
}

void Writer::open_list(std::string_view name, Type items, std::size_t count) {
  open(Type::list, name).fixed(items);
  write_big(out_, static_cast<std::int32_t>(count));
}

}  // namespace worldhold::formats::nbt
