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

constexpr std::uint64_t element_bytes(Type array) {
  return array == Type::int8_array ? 1 : array == Type::int32_array ? 4 : 8;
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
      in.raw(read_big<std::uint32_t>(in) * element_bytes(type));
    } else {
      reject("holds a tag of no known type");
    }
  }

  void reject(const char* why) {
    if (in.ok()) fault = why;
    in.reject();
  }
};

const std::uint8_t* past_container(Type type, const std::uint8_t* at);

/// The end of a payload that has been checked, which is found several times as quickly.
inline const std::uint8_t* past(Type type, const std::uint8_t* at) {
  if (const std::size_t bytes = fixed_bytes(type)) return at + bytes;
  return type == Type::string ? at + 2 + load_big<std::uint16_t>(at) : past_container(type, at);
}

const std::uint8_t* past_container(Type type, const std::uint8_t* at) {
  if (type == Type::compound) {
    while (static_cast<Type>(*at) != Type::end) at = past(static_cast<Type>(*at), past(Type::string, at + 1));
    return at + 1;
  }
  if (type != Type::list) return at + 4 + load_big<std::uint32_t>(at) * element_bytes(type);
  const auto items = static_cast<Type>(*at);
  std::size_t left = std::max(load_big<std::int32_t>(at + 1), 0);
  if (fixed_bytes(items) != 0) return at + 5 + left * fixed_bytes(items);
  for (at += 5; left > 0; --left) at = past(items, at);
  return at;
}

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
    : next_(parent.payload.data()), named_(parent.type == Type::compound), items_left_(parent.list_size()) {
  if (items_left_ > 0) {
    current_.type = static_cast<Type>(*next_);
    next_ += 5;
  }
  ++*this;
}

Children& Children::operator++() {
  if (named_) {
    current_.type = static_cast<Type>(*next_++);
  } else if (items_left_-- == 0) {
    current_.type = Type::end;
  }
  if (!current_) return *this;
  if (named_) {
    current_.name = text_of({next_ + 2, past(Type::string, next_)});
    next_ += 2 + current_.name.size();
  }
  current_.payload = {next_, past(current_.type, next_)};
  next_ += current_.payload.size();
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
