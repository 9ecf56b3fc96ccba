#include "worldhold/protocol/messages.hpp"

#include <boost/pfr/core.hpp>
#include <limits>

namespace worldhold::protocol {
namespace {

template <class T>
constexpr bool is_list = false;
template <class T>
constexpr bool is_list<std::vector<T>> = true;
template <class T>
constexpr bool is_text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;

template <class T>
void write_field(ByteWriter& out, const T& value) {
  if constexpr (std::is_enum_v<T>) {
    write_field(out, value_of(value));
  } else if constexpr (std::is_unsigned_v<T>) {
    out.varint(value);
  } else if constexpr (std::is_signed_v<T>) {
    out.zigzag(value);
  } else if constexpr (is_text<T>) {
    out.text(value);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    out.sized(value);
  } else if constexpr (is_list<T>) {
    out.varint(value.size());
    for (const auto& item : value) write_field(out, item);
  } else {
    boost::pfr::for_each_field(value, [&out](const auto& field) { write_field(out, field); });
  }
}

template <class T>
void read_field(ByteReader& in, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(in.varint(std::numeric_limits<std::underlying_type_t<T>>::max()));
  } else if constexpr (std::is_unsigned_v<T>) {
    value = static_cast<T>(in.varint(std::numeric_limits<T>::max()));
  } else if constexpr (std::is_signed_v<T>) {
    value = static_cast<T>(from_zigzag(in.varint(std::numeric_limits<std::make_unsigned_t<T>>::max())));
  } else if constexpr (is_text<T>) {
    value = in.text();
  } else if constexpr (std::is_same_v<T, Bytes>) {
    value = in.sized();
  } else if constexpr (is_list<T>) {
    // Each item takes a byte at least, so a false count cannot claim much memory.
    value.resize(static_cast<std::size_t>(in.varint(in.rest().size())));
    for (auto& item : value) read_field(in, item);
  } else {
    boost::pfr::for_each_field(value, [&in](auto& field) { read_field(in, field); });
  }
}

template <class Message>
void encode_message(const Message& message, Buffer& out) {
  const std::size_t start = out.size();
  ByteWriter writer(out);
  writer.varint(message.index());
  std::visit([&writer](const auto& fields) { write_field(writer, fields); }, message);
  std::uint8_t length[varint_bytes_max];
  out.insert(out.begin() + static_cast<std::ptrdiff_t>(start), length, save_varint(length, out.size() - start));
}

template <class... Kinds>
bool decode_message(Bytes bytes, std::variant<Kinds...>& message) {
  ByteReader in(bytes);
  const std::uint64_t kind = in.varint(sizeof...(Kinds) - 1);
  std::uint64_t place = 0;
  ((place++ == kind ? read_field(in, message.template emplace<Kinds>()) : void()), ...);
  return in.finished();
}

template <class Message>
std::optional<Message> decoded(Bytes bytes) {
  std::optional<Message> message(std::in_place);
  if (!decode_message(bytes, *message)) message.reset();
  return message;
}

}  // namespace

void encode(const ServerMessage& message, Buffer& out) { encode_message(message, out); }
void encode(const ClientMessage& message, Buffer& out) { encode_message(message, out); }
std::optional<ServerMessage> decode_server_message(Bytes bytes) { return decoded<ServerMessage>(bytes); }
std::optional<ClientMessage> decode_client_message(Bytes bytes) { return decoded<ClientMessage>(bytes); }

}  // namespace worldhold::protocol
