#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>
#include <zstd.h>
#include <algorithm>
#include <charconv>

#include "archive.hpp"
#include "worldhold/base/fields.hpp"

namespace worldhold::world {
namespace {

constexpr std::string_view archive_magic = "WHBACKUP", archive_suffix = ".backup";
constexpr std::uint8_t archive_format = 1;
constexpr std::size_t frame_bytes_goal = 256 << 10, frame_bytes_max = 64 << 20;
// A sync of much more would hold up the journal's, where they share a disk.
constexpr std::size_t unsynced_bytes_max = 4 << 20;

}  // namespace

class ArchiveReader {
 public:
  static Result<ArchiveReader> open(const std::filesystem::path& path) {
    auto file = File::open(path, O_RDONLY);
    const auto start = file ? file->read(archive_magic.size() + 1) : fail(file.error());
    if (!start) return fail(start.error());
    ArchiveReader reader(path, std::move(*file));
    if (start->size() <= archive_magic.size() || !text_of(*start).starts_with(archive_magic)) return reader.damaged();
    if (start->back() > archive_format)
      return fail(Errc::too_new, path.string() + " was written by a newer version: upgrade Worldhold");
    if (const auto read = reader.read_frame(); !read) return fail(read.error());
    const auto head = from_bytes<ArchiveHead>(reader.frame_);
    if (!head) return reader.damaged();
    reader.head = *head;
    reader.rest_ = {};
    return reader;
  }

  /// At the end the key is empty, and the digest is known.
  Result<void> next() {
    if (rest_.empty()) {
      if (auto read = read_frame(); !read) return read;
    }
    ByteReader in(rest_);
    key = in.text();
    if (key.empty()) read_field(in, digest);
    if (!key.empty()) read_field(in, value);
    rest_ = in.rest();
    return in.ok() ? Result<void>() : damaged();
  }

  tl::unexpected<Error> damaged() const { return fail(Errc::corrupt, "the backup " + path_.string() + " is damaged"); }

  ArchiveHead head;
  std::string_view key;
  std::optional<Bytes> value;
  Digest digest;

 private:
  ArchiveReader(std::filesystem::path path, File file) : path_(std::move(path)), file_(std::move(file)) {}

  Result<void> read_frame() {
    const auto length = file_.read(sizeof(std::uint32_t));
    const std::uint32_t size = length ? ByteReader(*length).fixed<std::uint32_t>() : 0;
    const auto packed = length ? file_.read(std::min<std::size_t>(size, frame_bytes_max)) : length;
    if (!packed) return fail(packed.error());
    const auto plain = ZSTD_getFrameContentSize(packed->data(), packed->size());
    if (plain > frame_bytes_max) return damaged();
    frame_.resize(plain);
    rest_ = frame_;
    return ZSTD_decompress(frame_.data(), plain, packed->data(), packed->size()) == plain ? Result<void>() : damaged();
  }

  std::filesystem::path path_;
  File file_;
  Buffer frame_;
  Bytes rest_;
};

void Digest::add(std::string_view key, Bytes value) {
  ++rows;
  hash = XXH3_64bits_withSeed(value.data(), value.size(), XXH3_64bits_withSeed(key.data(), key.size(), hash));
}

std::filesystem::path archive_path(const std::filesystem::path& folder, std::uint64_t number) {
  return folder / fmt::format("{:06}{}", number, archive_suffix);
}

Result<std::vector<std::uint64_t>> archive_numbers(const std::filesystem::path& folder) {
  std::vector<std::uint64_t> numbers;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (archive_path(folder, number).filename() == name) numbers.push_back(number);
  }
  if (error) return file_error("list", folder, error.value());
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

Result<ArchiveHead> read_archive_head(const std::filesystem::path& file) {
  return ArchiveReader::open(file).map([](const ArchiveReader& reader) { return reader.head; });
}

Result<ArchiveWriter> ArchiveWriter::create(const std::filesystem::path& file, const ArchiveHead& head) {
  return File::open(file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600).and_then([&](File made) {
    ArchiveWriter writer(std::move(made));
    writer.frame_ = to_bytes(head);
    return writer.file_.write(bytes_of(std::string(archive_magic) + static_cast<char>(archive_format)))
        .and_then([&] { return writer.write_frame(); })
        .map([&] { return std::move(writer); });
  });
}

Result<void> ArchiveWriter::write_frame() {
  if (frame_.size() > frame_bytes_max) return fail(Errc::too_large, "a row is too large for a backup's frame");
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  constexpr std::size_t length_bytes = sizeof(std::uint32_t);
  Buffer packed(length_bytes + ZSTD_compressBound(frame_.size()));
  const std::size_t size =
      ZSTD_compress2(zstd.get(), &packed[length_bytes], packed.size() - length_bytes, frame_.data(), frame_.size());
  ensure(ZSTD_isError(size) == 0, "there is room for any bytes");
  save(packed.data(), static_cast<std::uint32_t>(size));
  frame_.clear();
  return file_.write(Bytes(packed).first(length_bytes + size)).and_then([&] {
    if ((unsynced_bytes_ += size) < unsynced_bytes_max) return Result<void>();
    unsynced_bytes_ = 0;
    return file_.sync();
  });
}

Result<void> ArchiveWriter::add(std::string_view key, std::optional<Bytes> value) {
  ByteWriter out(frame_);
  out.text(key);
  write_field(out, value);
  return frame_.size() < frame_bytes_goal ? Result<void>() : write_frame();
}

Result<void> ArchiveWriter::finish(const Digest& digest) {
  ByteWriter out(frame_);
  out.text("");
  write_field(out, digest);
  return write_frame().and_then([this] { return file_.sync(); });
}

Chain::Chain() = default;
Chain::Chain(Chain&& other) noexcept = default;
Chain::~Chain() = default;

Result<Chain> Chain::open(const std::filesystem::path& file) {
  Chain chain;
  for (std::filesystem::path path = file;;) {
    auto reader = ArchiveReader::open(path);
    if (const auto begun = reader ? reader->next() : fail(reader.error()); !begun) return fail(begun.error());
    const ArchiveHead head = chain.readers_.emplace_back(std::move(*reader)).head;
    const ArchiveHead& newest = chain.readers_.front().head;
    if (head.base != newest.base || head.number + chain.readers_.size() - 1 != newest.number)
      return chain.readers_.back().damaged();
    if (head.number <= head.base) return chain;
    path = archive_path(file.parent_path(), head.number - 1);
  }
}

Result<bool> Chain::next() {
  do {
    // The current one goes last, since the others are compared with its key.
    for (auto reader = readers_.rbegin(); current_ != nullptr; ++reader) {
      if (reader->key != current_->key) continue;
      if (const auto moved = reader->next(); !moved) return fail(moved.error());
      if (&*reader == current_) current_ = nullptr;
    }
    for (ArchiveReader& reader : readers_) {
      if (!reader.key.empty() && (current_ == nullptr || reader.key < current_->key)) current_ = &reader;
    }
  } while (current_ != nullptr && !current_->value);
  if (current_ != nullptr) digest_.add(key(), value());
  if (current_ != nullptr || readers_.empty() || readers_.front().digest == digest_) return current_ != nullptr;
  return readers_.front().damaged();
}

std::string_view Chain::key() const { return current_->key; }
Bytes Chain::value() const { return *current_->value; }

Result<void> read_chain(const std::filesystem::path& file, const VisitRow& visit) {
  return Chain::open(file).and_then([&](Chain chain) -> Result<void> {
    for (;;) {
      const auto more = chain.next();
      if (!more || !*more) return more.map([](bool) {});
      if (auto visited = visit(chain.key(), chain.value()); !visited) return visited;
    }
  });
}

}  // namespace worldhold::world
