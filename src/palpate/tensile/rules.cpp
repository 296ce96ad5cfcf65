#include "palpate/tensile/rules.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "palpate/signal/smoothing.h"
#include "palpate/tensile/landmarks.h"

namespace palpate::tensile {
namespace {

/// The top of a tear that starts within half a window of a grid point, or else that point.
double tear_top_near(const Curve& curve, std::size_t point) {
  const std::size_t last = std::min(point + curve.half_window, curve.stress.size() - 1);
  const double least_drop = std::max(0.01 * curve.rise(), 6 * curve.noise);
  std::size_t top = point - std::min(point, curve.half_window / 2);
  for (std::size_t i = top; i <= last; ++i) {
    if (curve.measured[i] > curve.measured[top]) top = i;
    if (curve.measured[top] - curve.measured[i] > least_drop)
      return std::min(curve.strain[top], curve.peak_strain);
  }
  return curve.strain[point];
}

double slope_drop(const RuleInput& input) {
  const auto& [curve, settings, slope, steepest, line] = input;
  // The main stretch lasts until the curve is nearly as steep for the last time.
  std::size_t point = curve.peak;
  while (point > steepest && slope[point] < 0.9 * slope[steepest]) --point;
  while (point <= curve.peak && slope[point] > 0.8 * slope[steepest]) ++point;
  return point > curve.peak ? curve.peak_strain : tear_top_near(curve, point);
}

/// Where the curve, after `from`, first falls below a line that it started above.
double crossing(const Curve& curve, std::size_t from, const signal::Line& line) {
  double before = curve.stress[from] - line.at(curve.strain[from]);
  for (std::size_t i = from + 1; i < curve.stress.size() && i <= curve.peak + curve.half_window; ++i) {
    const double above = curve.stress[i] - line.at(curve.strain[i]);
    if (above < 0 && before >= 0) {
      return std::min(curve.strain[i - 1] + curve.step * before / (before - above), curve.peak_strain);
    }
    before = above;
  }
  return missing;
}

/// The first peak that stands 3% above the values on both sides of it, or `last`.
std::size_t first_clear_peak(std::span<const double> values, std::size_t first, std::size_t last) {
  std::size_t top = first;
  double lowest_before = values[first];
  for (std::size_t i = first; i < values.size() && top < last; ++i) {
    if (values[i] >= values[top]) top = i;
    if (values[i] > 0.97 * values[top]) continue;
    if (lowest_before <= 0.97 * values[top]) return top;
    lowest_before = std::min(lowest_before, values[i]);
    top = i;
  }
  return last;
}

/// Stress over strain at each point of the curve from `start` on.
struct Secants {
  const Curve& curve;
  std::size_t start;
  std::vector<double> values;

  explicit Secants(const RuleInput& input)
      : curve(input.curve), start(guarded_start(curve)), values(curve.strain.size() - start) {
    const double origin = input.settings.secants_from_onset ? curve.strain[curve.onset] : 0;
    const double base = input.settings.secants_from_onset ? curve.stress[curve.onset] : curve.preload;
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = (curve.stress[start + i] - base) / std::max(curve.strain[start + i] - origin, curve.step);
  }

  /// Of equal secants the last: on a line through the origin, that is the line's end.
  std::size_t largest() const {
    std::size_t index = curve.peak - start;
    const double tied = values[signal::highest(std::span(values).first(index + 1))] * (1 - 1e-5);
    while (index > 0 && values[index] < tied) --index;
    return index;
  }

  double strain_at(std::size_t index) const {
    return start + index == curve.peak ? curve.peak_strain : curve.strain[start + index];
  }
};

double max_secant(const RuleInput& input) {
  const Secants secants(input);
  return secants.strain_at(secants.largest());
}

double elastic(const RuleInput& input) {
  const Secants secants(input);
  const double given = input.settings.average_window;
  const double window = std::isnan(given) ? 0.06 * input.curve.span : given;
  const std::vector<double> averaged =
      signal::moving_average(secants.values, std::lround(window / input.curve.step / 2));
  return secants.strain_at(first_clear_peak(averaged, 0, secants.largest()));
}

/// line - preload = 1.05 (stress - preload)
double christensen(const RuleInput& input) {
  return crossing(input.curve, input.steepest,
                  {(input.line.intercept + 0.05 * input.curve.preload) / 1.05, input.line.slope / 1.05});
}

double offset(const RuleInput& input) {
  return crossing(input.curve, input.steepest, {input.line.at(-input.settings.offset), input.line.slope});
}

double inflection(const RuleInput& input) { return input.curve.strain[input.steepest]; }

constexpr std::array table = {
    Rule{"slope-drop", "Slope drop",
         "the end of the main steep stretch, where the slope had fallen by a fifth for good or a tear began",
         slope_drop},
    Rule{"max-secant", "Largest secant (Y_P)", "the largest ratio of stress, less preload, to strain",
         max_secant},
    Rule{"elastic", "Elastic (Y_E)",
         "the first peak of the moving average of stress over strain that fell by 3% on both sides", elastic},
    Rule{"christensen", "Christensen",
         "the first point at which the line through the steepest stretch exceeded the stress by 5%",
         christensen},
    Rule{"offset", "Offset",
         "the point at which the line through the steepest stretch, offset in strain, met the curve", offset},
    Rule{"inflection", "Inflection", "the steepest point of the curve", inflection},
};

}  // namespace

std::span<const Rule> rules() { return table; }

double RulePicks::of(std::string_view rule) const {
  return strains.empty() ? missing : strains.at(std::ranges::find(table, rule, &Rule::name) - table.begin());
}

RulePicks apply_rules(const Curve& curve, const RuleSettings& settings) {
  const std::vector<double> slope = envelope_slope(curve);
  const std::size_t steepest = steepest_point(curve, slope, curve.peak);
  RulePicks picks{.steepest = line_through(curve, window_around(curve, steepest, curve.peak))};
  for (const Rule& rule : table)
    picks.strains.push_back(rule.pick({curve, settings, slope, steepest, picks.steepest}));
  return picks;
}

}  // namespace palpate::tensile
