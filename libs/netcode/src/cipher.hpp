#pragma once

#include <cstdint>

#include "worldhold/base/bytes.hpp"
#include "worldhold/netcode/token.hpp"

/// ChaCha20-Poly1305 in place, from any thread. `sealed` is the text followed by its tag.
namespace worldhold::netcode::cipher {

inline constexpr std::size_t tag_bytes = 16;

/// Lets libsodium pick its code for this CPU. Call it before the rest; calling it again does no harm.
void prepare();

/// Takes the same time wherever they differ.
bool same(const Key& a, const Key& b);

void seal(const Key& key, std::uint64_t sequence, Bytes associated, MutableBytes sealed);
/// After a failure the text is garbage.
[[nodiscard]] bool open(const Key& key, std::uint64_t sequence, Bytes associated, MutableBytes sealed);

}  // namespace worldhold::netcode::cipher
