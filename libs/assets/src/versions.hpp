#pragma once

#include <memory>

#include "link.hpp"
#include "manifest.hpp"

namespace worldhold::assets {

/// Fetches the root, decides whether to believe it, and remembers the roots that it has believed.
class Versions {
 public:
  Versions(Link& link, Host host);

  /// `suspicious`: a cache on the way may be serving an old root.
  void refresh(Version least, bool suspicious);

  bool owns(TransferId id) const { return transfer_ && transfer_->id == id; }
  void handle_reply(const Reply& reply, Instant now);
  void handle_data(Bytes bytes, Instant now);
  void handle_end(const std::string& failure, Instant now);
  std::optional<Instant> pump(Instant now);

  /// Null until a root has been believed, in this run or an earlier one.
  const std::shared_ptr<Manifest>& newest() const { return newest_; }
  /// Whether requests should go ahead with `newest`, or fail with `problem` for want of one.
  bool settled() const { return settled_; }
  bool refreshing() const { return refreshing_; }
  const std::optional<Error>& problem() const { return problem_; }

 private:
  struct Transfer {
    TransferId id = 0;
    StallWatch stall;
    Buffer body;
  };
  [[nodiscard]] Result<void> believe(Bytes bytes);
  std::vector<Root> recall_roots() const;
  void retry(const Setback& setback, Instant now);
  void finish(std::optional<Error> problem);

  Link& link_;
  Host host_;
  std::shared_ptr<Manifest> newest_;
  std::optional<Error> problem_;
  std::optional<Transfer> transfer_;
  std::optional<Instant> next_try_;
  std::optional<Instant> patience_ends_;
  Version least_ = 0;
  int failures_ = 0;
  bool suspicious_ = false;
  bool refreshing_ = false;
  bool settled_ = false;
};

}  // namespace worldhold::assets
