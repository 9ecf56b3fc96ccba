#include "patterns.hpp"
#include <array>
#include <bitset>
#include <cctype>
#include <optional>
#include <vector>

namespace worldhold::rules {
namespace {

using Letters = std::bitset<256>;

struct Piece {
  enum class Kind : std::uint8_t { letters, open, close, earlier, balanced, frontier, end };
  Kind kind = Kind::letters;
  Letters letters;
  char repeat = 0;
  std::size_t capture = 0;
  char opening = 0, closing = 0;
};

/// What %X stands for.
Letters letters_of_class(unsigned char name) {
  static const auto classes = [] {
    constexpr std::pair<char, int (*)(int)> tests[] = {{'a', isalpha}, {'c', iscntrl}, {'d', isdigit}, {'g', isgraph},
                                                       {'l', islower}, {'p', ispunct}, {'s', isspace}, {'u', isupper},
                                                       {'w', isalnum}, {'x', isxdigit}};
    std::array<Letters, 256> all;
    for (std::size_t letter = 0; letter < all.size(); ++letter) all[letter].set(letter);
    for (const auto& [lower, test] : tests) {
      for (int letter = 0; letter < 256; ++letter) all[lower][letter] = test(letter) != 0;
      all[toupper(lower)] = ~all[lower];
    }
    return all;
  }();
  return classes[name];
}

/// Takes a letter, a class or a set off the front. Nothing if it is cut short.
std::optional<Letters> take_letters(std::string_view& text) {
  const auto take = [&text] {
    const auto letter = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    return letter;
  };
  const unsigned char first = take();
  if (first == '.') return Letters().set();
  if (first == '%') return text.empty() ? std::nullopt : std::optional(letters_of_class(take()));
  if (first != '[') return Letters().set(first);
  const bool negated = text.starts_with('^') && take() != 0;
  Letters letters;
  do {
    if (text.size() < 2) return std::nullopt;
    const unsigned char from = take();
    if (from == '%') {
      letters |= letters_of_class(take());
    } else if (text.size() > 1 && text[0] == '-' && text[1] != ']') {
      take();
      for (int letter = take(); letter >= from; --letter) letters.set(letter);
    } else {
      letters.set(from);
    }
  } while (!text.starts_with(']'));
  take();
  return negated ? ~letters : letters;
}

/// Stops at what is malformed, where Lua's matcher will raise its error.
std::vector<Piece> pieces_of(std::string_view text) {
  using Kind = Piece::Kind;
  std::vector<Piece> pieces;
  std::vector<std::size_t> open;
  for (std::size_t captures = 0; !text.empty();) {
    std::size_t taken = 1;
    if (text[0] == '(') {
      pieces.push_back({.kind = Kind::open, .capture = open.emplace_back(captures++)});
    } else if (text[0] == ')') {
      if (open.empty()) break;
      pieces.push_back({.kind = Kind::close, .capture = open.back()});
      open.pop_back();
    } else if (text == "$") {
      pieces.push_back({Kind::end});
    } else if (text.starts_with("%b")) {
      if (text.size() < (taken = 4)) break;
      pieces.push_back({.kind = Kind::balanced, .opening = text[2], .closing = text[3]});
    } else if (text.size() > 1 && text[0] == '%' && isdigit(static_cast<unsigned char>(text[1])) != 0) {
      pieces.push_back({.kind = Kind::earlier, .capture = static_cast<std::size_t>(text[1] - '1')});
      taken = 2;
    } else {
      const bool is_frontier = text.starts_with("%f[");
      text.remove_prefix(is_frontier ? 2 : 0);
      const std::optional<Letters> letters = take_letters(text);
      if (!letters) break;
      taken = !is_frontier && !text.empty() && std::string_view("*+-?").find(text[0]) != std::string_view::npos ? 1 : 0;
      pieces.push_back({is_frontier ? Kind::frontier : Kind::letters, *letters, taken == 1 ? text[0] : '\0'});
    }
    text.remove_prefix(taken);
  }
  return pieces;
}

class Rehearsal {
 public:
  Rehearsal(std::string_view subject, std::string_view pattern, std::uint64_t limit)
      : subject_(subject), pieces_(pieces_of(pattern)), limit_(limit), step_(1 + pattern.size() / 64) {}

  static constexpr std::size_t failed = SIZE_MAX;
  std::uint64_t steps = 0;

  /// Where the pieces from `index` on end, if they match at `at`. Past the limit everything matches, which ends it.
  std::size_t match(std::size_t index, std::size_t at, int depth = 0) {
    for (; index < pieces_.size() && at != failed && (steps += step_) <= limit_ && depth < depth_max; ++index) {
      const Piece& piece = pieces_[index];
      if (piece.repeat != 0) return repeat(index, at, depth + 1);
      at = pass(piece, at);
    }
    return at;
  }

 private:
  /// Deeper than Lua's own matcher goes before it gives up.
  static constexpr int depth_max = 4096;

  bool fits(const Piece& piece, std::size_t at) const {
    return at < subject_.size() && piece.letters[static_cast<unsigned char>(subject_[at])];
  }

  std::size_t repeat(std::size_t index, std::size_t at, int depth) {
    const Piece& piece = pieces_[index];
    if (piece.repeat == '-') {
      for (;; ++at) {
        if (const std::size_t end = match(index + 1, at, depth); end != failed || !fits(piece, at)) return end;
      }
    }
    std::size_t count = 0;
    while (fits(piece, at + count) && (piece.repeat != '?' || count == 0)) ++count;
    steps += count * step_;
    for (++count; count-- > (piece.repeat == '+' ? 1 : 0);) {
      if (const std::size_t end = match(index + 1, at + count, depth); end != failed) return end;
    }
    return failed;
  }

  std::size_t pass(const Piece& piece, std::size_t at) {
    auto& [begin, end] = captures_[piece.capture % captures_.size()];
    switch (piece.kind) {
      case Piece::Kind::letters:
        return fits(piece, at) ? at + 1 : failed;
      case Piece::Kind::open:
        return begin = end = at;
      case Piece::Kind::close:
        return end = at;
      case Piece::Kind::earlier:
        steps += (end - begin) / 16;
        return subject_.substr(at).starts_with(subject_.substr(begin, end - begin)) ? at + (end - begin) : failed;
      case Piece::Kind::frontier: {
        const auto is_in = [&](std::size_t place) {
          return place < subject_.size() ? fits(piece, place) : piece.letters[0];
        };
        return !is_in(at - 1) && is_in(at) ? at : failed;
      }
      case Piece::Kind::balanced:
        return pass_balanced(piece, at);
      default:
        return at == subject_.size() ? at : failed;
    }
  }

  std::size_t pass_balanced(const Piece& piece, std::size_t at) {
    if (at == subject_.size() || subject_[at] != piece.opening) return failed;
    for (int open = 1; ++at < subject_.size(); ++steps) {
      if (subject_[at] == piece.closing && --open == 0) return at + 1;
      open += subject_[at] == piece.opening && piece.opening != piece.closing ? 1 : 0;
    }
    return failed;
  }

  std::string_view subject_;
  std::vector<Piece> pieces_;
  std::uint64_t limit_, step_;
  std::array<std::pair<std::size_t, std::size_t>, 32> captures_{};
};

}  // namespace

std::uint64_t pattern_steps(std::string_view subject, std::size_t start, std::string_view pattern, Search search,
                            std::uint64_t limit) {
  const bool anchored = search != Search::each && pattern.starts_with('^');
  const bool goes_on = search == Search::each || search == Search::replace;
  Rehearsal rehearsal(subject, pattern.substr(anchored ? 1 : 0), limit);
  rehearsal.steps = 4 * pattern.size();
  for (std::size_t at = start, last_end = Rehearsal::failed; at <= subject.size() && ++rehearsal.steps <= limit;) {
    const std::size_t end = rehearsal.match(0, at);
    const bool matched = end != Rehearsal::failed && end != last_end;
    if (anchored || (matched && !goes_on)) break;
    at = matched ? last_end = end : at + 1;
  }
  return rehearsal.steps;
}

}  // namespace worldhold::rules
