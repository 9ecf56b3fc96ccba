#include "worldhold/protocol/messages.hpp"

#include "worldhold/base/fields.hpp"

namespace worldhold::protocol {
namespace {

template <class Message>
void encode_message(const Message& message, Buffer& out) {
  const std::size_t start = out.size();
  ByteWriter writer(out);
  write_field(writer, message);
  std::uint8_t length[varint_bytes_max];
  out.insert(out.begin() + static_cast<std::ptrdiff_t>(start), length, save_varint(length, out.size() - start));
}

}  // namespace

void encode(const ServerMessage& message, Buffer& out) { encode_message(message, out); }
void encode(const ClientMessage& message, Buffer& out) { encode_message(message, out); }

std::optional<ServerMessage> decode_server_message(Bytes bytes) { return from_bytes<ServerMessage>(bytes); }
std::optional<ClientMessage> decode_client_message(Bytes bytes) { return from_bytes<ClientMessage>(bytes); }

bool fits(const Act& act) {
  std::size_t bytes = act.name.size();
  for (const std::string& argument : act.arguments) bytes += argument.size();
  return bytes <= act_bytes_max && act.arguments.size() <= act_arguments_max;
}

}  // namespace worldhold::protocol
