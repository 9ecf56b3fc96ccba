#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "geometry.hpp"
#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace worldhold::formats {

/// A map.sqlite in either table layout, opened so that nothing in its folder changes. One thread at a time.
/// Positions are Luanti's own.
class LuantiMap {
 public:
  [[nodiscard]] Result<void> open(const std::filesystem::path& path);
  [[nodiscard]] Result<void> list(const std::function<void(SectionPos)>& visit);
  /// Holds SQLite's read lock from true until false, which saves taking it for each block.
  void hold(bool held);
  /// False if there is no such block.
  [[nodiscard]] Result<bool> read(SectionPos pos, Buffer& blob);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;
  Statement prepare(const char* sql);
  [[nodiscard]] tl::unexpected<Error> last_error() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, nullptr};
  Statement lookup_{nullptr, nullptr};
  bool has_axes_ = false;  // Columns x, y and z, as since Luanti 5.12, rather than one of `pos`.
};

}  // namespace worldhold::formats
