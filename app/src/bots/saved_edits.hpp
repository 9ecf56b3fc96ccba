#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "worldhold/client/client.hpp"

namespace worldhold::app::bots {

/// The edits that the server has reported saved.
class SavedEdits {
 public:
  /// Each also goes to the file at `log`, as a flushed line "X,Y,Z MATERIAL".
  [[nodiscard]] Result<void> open_log(const std::string& log);
  [[nodiscard]] Result<void> add(const protocol::Edit& edit);

  std::size_t count() const { return edits_.size(); }
  /// How many of those in the client's range it does not show.
  std::uint64_t missing_from(client::Client& client) const;

 private:
  std::vector<protocol::Edit> edits_;
  MaterialTable materials_;
  std::string path_;
  std::ofstream log_;
};

}  // namespace worldhold::app::bots
