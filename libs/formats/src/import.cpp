#include "worldhold/formats/import.hpp"

#include "reading.hpp"

namespace worldhold::formats {
namespace {

Error naming(const std::filesystem::path& path, const Error& cause) {
  return fail("cannot import '" + path.string() + "'", cause).value();
}

/// Puts the lowest corner of the turned `frame` at `at`.
Placement placement_at(VoxelPos at, const VoxelBox& frame, int quarter_turns) {
  const VoxelBox goal = box_at(at, size_of(turned(frame, quarter_turns)));
  return {turned(goal, -quarter_turns).min - frame.min, quarter_turns};
}

}  // namespace

Result<Import> Import::open(const std::filesystem::path& path, ImportOptions options) {
  auto source = open_source(path, options);
  if (!source) return fail(naming(path, source.error()));
  (*source)->skips_damage = options.skip_damaged;
  return Import(path, std::move(*source), std::move(options));
}

const std::string& Import::format() const { return source_->outline.format; }

std::optional<VoxelPos> Import::build_size() const {
  const Outline& outline = source_->outline;
  if (outline.is_land || !outline.frame) return std::nullopt;
  return size_of(turned(*outline.frame, options_.quarter_turns));
}

Result<ImportSummary> Import::read(std::optional<VoxelPos> at, const PatchSink& sink) const {
  const auto pass = [&](Placement placement, const PatchSink& to, double begins, double share) {
    const auto progress = [&](double done) {
      if (options_.progress) options_.progress(begins + done * share);
    };
    return read_source(*source_, placement, options_.styles, to, progress).map_error([&](const Error& cause) {
      return naming(path_, cause);
    });
  };
  std::optional<VoxelBox> frame = source_->outline.frame;
  const double survey_share = at && !frame ? 0.3 : 0;
  if (survey_share > 0) {
    auto survey = pass({}, nullptr, 0, survey_share);
    if (!survey) return survey;
    frame = survey->census.box();
    if (!frame) return survey;  // Air alone has no corner to place.
  }
  const int turns = options_.quarter_turns;
  return pass(at && frame ? placement_at(*at, *frame, turns) : Placement{{}, turns}, sink, survey_share,
              1 - survey_share);
}

}  // namespace worldhold::formats
