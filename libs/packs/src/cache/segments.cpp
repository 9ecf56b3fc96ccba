#include "segments.hpp"

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>

namespace worldhold::packs {
namespace {

constexpr std::size_t segment_buffer_bytes = 256 << 10;
constexpr std::size_t segment_readers_max = 64;

}  // namespace

fs::path Segments::path_of(std::uint32_t segment) const { return folder_ / fmt::format("{:08}.blobs", segment); }

std::optional<Descriptor> Segments::lock(std::uint32_t segment) const {
  // A file that has gone is made again, empty, so that its rows are dealt with like any others.
  auto file = open_file(path_of(segment), O_RDWR | O_CREAT);
  if (!file || flock(file->get(), LOCK_EX | LOCK_NB) != 0) return std::nullopt;
  return std::move(*file);
}

Result<void> Segments::tidy() {
  std::map<std::uint32_t, std::uint64_t> lengths;
  index_.query("SELECT id, bytes FROM segments", [&](Sqlite::Row row) { lengths[row.number(0)] = row.number(1); });
  const auto names = index_.take_error().and_then([&] { return list_folder(folder_); });
  if (!names) return fail(names.error());
  for (const std::string& name : *names) {
    std::uint32_t segment = 0;
    std::from_chars(name.data(), name.data() + name.size(), segment);
    if (path_of(segment).filename() == name && !lengths.contains(segment)) remove(segment);
  }
  for (const auto& [segment, length] : lengths) {
    const auto file = lock(segment);
    const off_t found = file ? lseek(file->get(), 0, SEEK_END) : -1;
    if (found < 0 || static_cast<std::uint64_t>(found) == length) continue;
    const std::uint64_t whole = std::min<std::uint64_t>(found, length);
    if (ftruncate(file->get(), static_cast<off_t>(whole)) != 0) return file_error("shorten", path_of(segment));
    if (whole == length) continue;
    index_.run("DELETE FROM blobs WHERE segment = ? AND offset + size > ?", segment, whole);
    index_.run("UPDATE segments SET bytes = ? WHERE id = ?", whole, segment);
  }
  return {};
}

Result<void> Segments::roll(std::uint64_t bytes_max) {
  std::uint32_t segment = 0;
  std::uint64_t length = 0;
  std::optional<Descriptor> file;
  auto rolled = index_.transaction([&]() -> Result<void> {
    // Going on where an earlier run left off keeps the files few.
    index_.query(
        "SELECT id, bytes FROM segments WHERE bytes < ? ORDER BY id DESC",
        [&](Sqlite::Row row) {
          if (file) return;
          segment = row.number<std::uint32_t>(0);
          length = row.number(1);
          file = lock(segment);
        },
        bytes_max);
    if (file) return {};
    segment = index_.number("INSERT INTO segments (bytes, dead) VALUES (0, 0) RETURNING id");
    length = 0;
    file = lock(segment);
    if (!file) return file_error("create", path_of(segment));
    return {};
  });
  if (!rolled || !file) return rolled;
  own_ = segment;
  own_file_ = std::move(*file);
  written_ = length;
  return {};
}

Result<Spot> Segments::append(Bytes bytes) {
  if (buffer_.size() + bytes.size() > segment_buffer_bytes) {
    if (auto written = write_buffer(); !written) return fail(written.error());
  }
  const Spot spot{own_, static_cast<std::uint32_t>(own_bytes()), static_cast<std::uint32_t>(bytes.size())};
  ByteWriter(buffer_).raw(bytes);
  return spot;
}

Result<void> Segments::write_buffer() {
  if (!write_at(own_file_.get(), buffer_, written_)) return file_error("write", path_of(own_));
  written_ += buffer_.size();
  buffer_.clear();
  return {};
}

Result<void> Segments::record() {
  return write_buffer().map([&] { index_.run("UPDATE segments SET bytes = ? WHERE id = ?", written_, own_); });
}

bool Segments::read(const Spot& spot, Buffer& bytes) {
  bytes.resize(spot.size);
  if (spot.segment == own_ && spot.offset >= written_) {
    if (std::uint64_t{spot.offset} + spot.size > own_bytes()) return false;
    std::copy_n(buffer_.data() + (spot.offset - written_), spot.size, bytes.begin());
    return true;
  }
  if (readers_.size() > segment_readers_max) close_readers();
  Descriptor& file = readers_[spot.segment];
  if (!file) file = open_file(path_of(spot.segment), O_RDONLY).value_or(Descriptor());
  return read_at(file.get(), bytes, spot.offset) == static_cast<ssize_t>(spot.size);
}

void Segments::remove(std::uint32_t segment) {
  readers_.erase(segment);
  unlink(path_of(segment).c_str());
}

Result<void> Segments::sync_all() const {
  Result<void> synced = sync_path(folder_);
  index_.query("SELECT id FROM segments", [&](Sqlite::Row row) {
    auto one = sync_path(path_of(row.number<std::uint32_t>(0)));
    // Another process may just have evicted it.
    if (!one && one.error().code != Errc::not_found) synced = std::move(one);
  });
  return synced;
}

}  // namespace worldhold::packs
