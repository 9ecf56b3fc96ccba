#include "archive_thread.hpp"

namespace worldhold::server {

ArchiveThread::ArchiveThread(const World& world)
    : world_(world), thread_([this](const std::stop_token& stop) { run(stop); }) {
  pthread_setname_np(thread_.native_handle(), "archive");
}

void ArchiveThread::exchange(edge::Edge& edge) {
  {
    const std::lock_guard lock(mutex_);
    queries_.insert(queries_.end(), edge.queries().begin(), edge.queries().end());
    taken_.swap(answers_);
  }
  if (!edge.queries().empty()) asked_.notify_one();
  edge.queries().clear();
  for (const edge::ArchiveAnswer& answer : taken_) edge.answer(answer);
  taken_.clear();
}

void ArchiveThread::run(const std::stop_token& stop) {
  std::vector<edge::ArchiveQuery> batch;
  std::unique_lock lock(mutex_);
  while (asked_.wait(lock, stop, [this] { return !queries_.empty(); })) {
    batch.swap(queries_);
    for (const edge::ArchiveQuery& query : batch) {
      if (stop.stop_requested()) return;
      lock.unlock();
      edge::ArchiveAnswer answer = look_up(world_, query);
      lock.lock();
      answers_.push_back(std::move(answer));
    }
    batch.clear();
  }
}

}  // namespace worldhold::server
