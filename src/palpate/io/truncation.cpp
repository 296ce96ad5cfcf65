#include "palpate/io/truncation.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/written_number.h"

namespace palpate::io {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// How a line ends.
struct Ending {
  std::size_t fields = 1;
  std::string_view last;
  bool in_quotes = false;

  Ending(std::string_view line, char delimiter) {
    const auto separates = [&](char letter) {
      return letter == delimiter || (delimiter == ' ' && letter == '\t');
    };
    line = trimmed(line);
    while (!line.empty() && (separates(line.back()) || line.back() == '\x1A')) line.remove_suffix(1);
    std::size_t start = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (line[i] == '"') in_quotes = !in_quotes;
      if (in_quotes || !separates(line[i])) continue;
      fields += delimiter != ' ' || start != i;
      start = i + 1;
    }
    last = trimmed(line.substr(start));
  }

  /// From the "e" on.
  std::size_t exponent() const { return last.size() - std::min(last.size(), last.find_first_of("eE")); }

  /// The characters from the decimal mark on.
  std::size_t tail() const { return last.size() - std::min(last.size(), last.find_last_of(".,")); }
};

/// Whether the last value leaves the course of those before it, and lost characters would explain that: "1"
/// after 98.5 and 99.5, or "2.5" after "2.4e-03". Read as it stands, it would pass for a rupture or a peak.
bool jumps_as_if_cut(const std::vector<Ending>& before, std::string_view last) {
  std::vector<double> values;
  for (const Ending& ending : before) {
    if (const auto number = parse_number(ending.last)) values.push_back(number->value);
  }
  const auto number = parse_number(last);
  if (!number || values.size() < 3) return false;
  // Rounding alone moves a value by a unit of its last place.
  const std::size_t tail = std::ranges::max(before, {}, &Ending::tail).tail();
  double margin = 1.5 * std::pow(10, std::min(0.0, 1 - static_cast<double>(tail)));
  for (std::size_t i = 2; i < values.size(); ++i)
    margin = std::max(margin, 2 * std::abs(values[i] - 2 * values[i - 1] + values[i - 2]));
  const double expected = 2 * values.back() - values[values.size() - 2];
  if (std::abs(number->value - expected) <= margin) return false;

  const std::string_view previous = before.back().last;
  const std::size_t mark = last.find_last_of(".,"), exponent = last.find_first_of("eE");
  const bool is_whole_number = mark == nowhere;
  const double size = std::abs(number->value), target = last.starts_with('-') ? -expected : expected;
  // Most writers turn to exponents below 1e-4.
  const bool may_lack_exponent = previous.find_first_of("eE") != nowhere
                                     ? last.size() < previous.size()
                                     : exponent == nowhere && size >= 1 && size < 10 &&
                                           std::abs(expected) + margin < 0.1 &&
                                           std::abs(expected) - margin < 1e-4;
  const bool may_lack_groups = previous.find_first_of(".,") != previous.find_last_of(".,");
  if (exponent != nowhere && !may_lack_exponent) return false;
  const double decimals = is_whole_number ? 0 : static_cast<double>(last.size() - mark - 1);
  const double last_place = exponent != nowhere ? 0 : std::pow(10, -decimals);
  const bool may_grow = size > 0 && (is_whole_number || may_lack_exponent || may_lack_groups);
  for (int power = may_lack_exponent ? -30 : 0; power <= (may_grow ? 30 : 0); ++power) {
    const double scale = std::pow(10, power);
    if (size * scale <= target + margin && (size + last_place) * scale > target - margin) return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> check_last_line(const Row& last, const std::vector<std::string_view>& lines_before,
                                           char delimiter) {
  const Ending end(last.text, delimiter);
  std::vector<Ending> before;
  before.reserve(lines_before.size());
  for (const std::string_view line : lines_before) before.emplace_back(line, delimiter);
  if (before.size() < 2) return std::nullopt;
  const Ending& previous = before.back();
  const auto all = [&](const auto& holds) { return std::ranges::all_of(before, holds); };
  const bool was_number = parse_number(previous.last).has_value();
  const bool shorter = was_number && all([&](const Ending& e) { return e.last.size() > end.last.size(); });
  // Writers that drop final zeros would show one among this many values.
  const bool fixed_decimals =
      all([&](const Ending& e) { return e.tail() == previous.tail(); }) &&
      std::ranges::any_of(before, [](const Ending& e) { return e.last.ends_with('0'); });
  const std::size_t whole_digits = previous.last.size() - previous.tail();
  // "e-0" for "e-04".
  const bool short_exponent =
      was_number && end.exponent() == 3 && (previous.exponent() > 3 || end.last.ends_with("-0"));
  const bool cut = end.in_quotes || short_exponent ||
                   all([&](const Ending& e) { return e.fields > end.fields; }) ||
                   (was_number && !parse_measure(end.last) && !means_no_value(end.last)) ||
                   (was_number && (end.last == "-" || (fixed_decimals && end.tail() < previous.tail()))) ||
                   (shorter && end.last.size() < whole_digits && previous.last.starts_with(end.last));
  if (cut) {
    throw InputError(
        "the file ends in the middle of line {} ({}), so it was cut short; export it again, or "
        "delete that line to use the rest",
        last.line, excerpt(trimmed(last.text)));
  }
  if (was_number && jumps_as_if_cut(before, end.last)) {
    throw InputError(
        "line {} has no line end, and its last value {} looks cut short after {}; export the file again, "
        "delete that line, or if the value is whole add a line end",
        last.line, excerpt(end.last), excerpt(previous.last));
  }
  const std::size_t longer =
      std::ranges::count_if(before, [&](const Ending& e) { return e.tail() > end.tail(); });
  if (!was_number || 3 * longer < 2 * before.size()) return std::nullopt;
  return fmt::format(
      "the file may be cut short: line {} has no line end, and its last value {} is shorter "
      "than those above",
      last.line, excerpt(end.last));
}

}  // namespace palpate::io
