#include "ticket.hpp"

#include <algorithm>
#include <ctime>

namespace worldhold::server {

netcode::UserData ticket_for(const Identity& who) {
  Buffer bytes;
  ByteWriter out(bytes);
  out.fixed(who.account);
  out.text(who.name);
  out.fixed(who.first_spawn);
  out.fixed(who.avatar);
  netcode::UserData ticket{};
  ensure(bytes.size() <= ticket.size(), "an identity fits in a token");
  std::copy(bytes.begin(), bytes.end(), ticket.begin());
  return ticket;
}

Identity identity_in(Bytes ticket) {
  ByteReader in(ticket);
  return {in.fixed<AccountId>(), std::string(in.text()), in.fixed<SpawnOffset>(), in.fixed<AvatarId>()};
}

netcode::UnixSeconds unix_now() { return static_cast<netcode::UnixSeconds>(std::time(nullptr)); }

}  // namespace worldhold::server
