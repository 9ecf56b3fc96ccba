#include "worldhold/voxel/codec.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "forms.hpp"

namespace worldhold {
namespace {

using codec::Palette;

// The first byte is the format times 16, plus the form.
enum class Form : std::uint8_t { uniform, sparse, modelled, smooth };
constexpr int voxels_format = 1;
constexpr int form_mask = 3;

/// The range coder could save only a few bytes on a list this short, so it is not tried.
constexpr std::size_t short_list_bytes = 16;
/// Fewer different densities than this do better in a palette.
constexpr std::ptrdiff_t smooth_voxels_least = 24;

struct Parts {
  Form form;
  Palette palette;
  Bytes body;
};

auto damaged_voxels() { return fail(Errc::corrupt, "the chunk's voxels are damaged"); }

constexpr std::uint8_t first_byte(Form form) { return voxels_format << 4 | static_cast<int>(form); }

void write_head(Form form, const Palette& palette, Buffer& out) {
  ByteWriter writer(out);
  writer.fixed(first_byte(form));
  if (form != Form::uniform) writer.varint(palette.size() - 2);
  // Ids are given out as materials first appear, so a palette's neighbours tend to be close.
  MaterialId previous = 0;
  for (const MaterialId material : palette) {
    writer.zigzag(static_cast<std::int16_t>(material - std::exchange(previous, material)));
  }
}

Result<Parts> split_voxels(Bytes encoded) {
  ByteReader reader(encoded);
  const auto first = reader.fixed<std::uint8_t>();
  if (first > (voxels_format << 4 | form_mask)) {
    return fail(Errc::too_new, "the chunk's voxels are in a newer format than this version reads: upgrade Worldhold");
  }
  if (first == first_byte(Form::smooth)) return Parts{Form::smooth, {}, reader.rest()};
  if (first < first_byte(Form::uniform) || first > first_byte(Form::modelled)) return damaged_voxels();
  Parts parts{static_cast<Form>(first & form_mask)};
  parts.palette.resize(parts.form == Form::uniform ? 1 : static_cast<std::size_t>(reader.varint(chunk_volume - 2)) + 2);
  MaterialId previous = 0;
  for (MaterialId& material : parts.palette) {
    material = previous = static_cast<MaterialId>(previous + from_zigzag(reader.varint(UINT16_MAX)));
  }
  parts.body = reader.rest();
  if (!reader.ok() || parts.body.empty() != (parts.form == Form::uniform)) return damaged_voxels();
  return parts;
}

}  // namespace

void encode_voxels(const DenseChunk& voxels, Buffer& out) {
  const codec::Survey survey(voxels);
  if (survey.palette.size() == 1) return write_head(Form::uniform, survey.palette, out);
  if (std::count_if(survey.palette.begin(), survey.palette.end(), is_smooth) >= smooth_voxels_least) {
    out.push_back(first_byte(Form::smooth));
    return codec::encode_smooth(voxels, out);
  }
  const std::size_t start = out.size();
  write_head(Form::sparse, survey.palette, out);
  const std::size_t body = out.size();
  if (codec::encode_sparse(survey, short_list_bytes, out)) return;

  out.resize(body);
  codec::encode_modelled(survey, out);
  const std::size_t modelled_end = out.size();
  if (codec::encode_sparse(survey, modelled_end - body, out)) {
    out.erase(out.begin() + static_cast<std::ptrdiff_t>(body), out.begin() + static_cast<std::ptrdiff_t>(modelled_end));
  } else {
    out.resize(modelled_end);
    out[start] = first_byte(Form::modelled);
  }
}

Result<void> decode_voxels(Bytes encoded, DenseChunk& out) {
  const auto parts = split_voxels(encoded);
  if (!parts) return fail(parts.error());
  if (parts->form == Form::uniform) {
    out.fill(parts->palette[0]);
    return {};
  }
  if (parts->form == Form::smooth) return codec::decode_smooth(parts->body, out) ? Result<void>() : damaged_voxels();
  const auto decode = parts->form == Form::sparse ? codec::decode_sparse : codec::decode_modelled;
  if (!decode(parts->body, parts->palette, out)) return damaged_voxels();
  return {};
}

std::optional<MaterialId> uniform_material(Bytes encoded) {
  if (encoded.empty() || encoded[0] != first_byte(Form::uniform)) return std::nullopt;
  const auto parts = split_voxels(encoded);
  return parts ? std::optional(parts->palette[0]) : std::nullopt;
}

Result<void> renumber_materials(Bytes encoded, std::span<const MaterialId> new_ids, Buffer& out) {
  auto parts = split_voxels(encoded);
  if (!parts) return fail(parts.error());
  // An import of over 32,768 materials has ids that look smooth.
  const auto whole = parts->form == Form::smooth ? std::make_unique<DenseChunk>() : nullptr;
  if (whole && !codec::decode_smooth(parts->body, *whole)) return damaged_voxels();
  for (MaterialId& material : whole ? std::span<MaterialId>(*whole) : std::span(parts->palette)) {
    if (material == as_generated) continue;
    if (material >= new_ids.size()) {
      return fail(Errc::invalid_argument, "the chunk holds material " + std::to_string(material) + ", but only " +
                                              std::to_string(new_ids.size()) + " materials are named");
    }
    material = new_ids[material];
  }
  if (whole) return encode_voxels(*whole, out), Result<void>();
  write_head(parts->form, parts->palette, out);
  ByteWriter(out).raw(parts->body);
  return {};
}

}  // namespace worldhold
