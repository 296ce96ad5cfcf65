#include <array>
#include <utility>

#include "palpate/signal/smoothing.h"
#include "palpate/signal/statistics.h"
#include "palpate/tensile/feature_columns.h"
#include "palpate/tensile/steep_stretch.h"

namespace palpate::tensile {
namespace {

/// A curve from its onset to its maximum, in shares of its rise.
struct Shape {
  std::vector<double> stress;
  /// The largest stress so far.
  std::vector<double> level;
  /// Per grid step; every slope below is a share of it.
  double steepest;
  /// Grid steps in a span; every distance below is in spans.
  double span;
};

Shape shape_of(const Curve& curve) {
  Shape shape{.span = curve.span / curve.step};
  for (std::size_t i = curve.onset; i <= curve.peak; ++i) {
    shape.stress.push_back((curve.measured[i] - curve.preload) / curve.rise());
  }
  // Averaged after the tears are bridged, since any filter rings or sags beside a tear.
  const auto half_window = static_cast<std::size_t>(std::min(1 + 1000 * curve.noise / curve.rise(), 8.0));
  shape.level =
      signal::running_maximum(signal::savitzky_golay(signal::running_maximum(shape.stress), half_window, 1));
  shape.steepest = steepest_climb(shape.level, YieldCriterion().steep_gain);
  return shape;
}

std::vector<double> maximum_from_here_on(std::vector<double> values) {
  for (std::size_t i = values.size() - 1; i > 0; --i) values[i - 1] = std::max(values[i - 1], values[i]);
  return values;
}

void add_slopes(const Shape& shape, FeatureColumns& columns) {
  const auto add = [&](std::string_view name, int from, int to) {
    const double scale = 1 / ((to - from) * shape.steepest);
    columns.add(name,
                [&](int i) { return (held(shape.level, i + to) - held(shape.level, i + from)) * scale; });
  };
  add("slope_last_2%", -4, 0);
  add("slope_last_6%", -12, 0);
  add("slope_last_15%", -30, 0);
  add("slope_next_2%", 0, 4);
  add("slope_next_6%", 0, 12);
  add("slope_next_15%", 0, 30);
  for (const auto& [name, half] :
       {std::pair("slope_over_10%", 10), {"slope_over_20%", 20}, {"slope_over_35%", 35}}) {
    const std::vector<double> slopes = signal::savitzky_golay(shape.stress, half, 1, 1);
    columns.add(name, [&](int i) { return held(slopes, i) / shape.steepest; });
  }
}

/// Whether the curve climbs steeply again, or has torn.
void add_outlook(const Shape& shape, FeatureColumns& columns) {
  for (const auto& [name, gain] :
       {std::pair("later_climb_of_5%", 0.05), {"later_climb_of_10%", 0.1}, {"later_climb_of_18%", 0.18}}) {
    const std::vector<double> later = maximum_from_here_on(climb_slopes(shape.level, gain));
    columns.add(name, [&](int i) { return held(later, i) / shape.steepest; });
  }
  const std::vector<double> earlier = signal::running_maximum(climb_slopes(shape.level, 0.1));
  columns.add("earlier_climb", [&](int i) { return held(earlier, i - 20) / shape.steepest; });

  std::vector<double> heights(shape.level.size()), losses(shape.level.size());
  for (std::size_t i = 0; i < heights.size(); ++i) {
    heights[i] = shape.level[i] - YieldCriterion().fallen_slope * shape.steepest * static_cast<double>(i);
    losses[i] = shape.level[i] - shape.stress[i];
  }
  const std::vector<double> highest_later = maximum_from_here_on(heights);
  columns.add("steep_gain_to_come", [&](int i) { return held(highest_later, i) - held(heights, i); });
  const std::vector<double> lost = signal::running_maximum(losses);
  columns.add("largest_tear_so_far", [&](int i) { return held(lost, i); });
  columns.add("tear_just_ahead", [&](int i) { return std::max(held(losses, i + 4), held(losses, i + 8)); });
  columns.add("level", [&](int i) { return held(shape.level, i); });
}

/// Where a fixed panel of readings of the definition would pick, in order. Its members share four gains of
/// each kind, evenly spread over the raters' range, since the climbs are most of the cost.
std::array<double, 24> panel_picks(const Shape& shape) {
  std::array<double, 4> steepest{};
  std::array<std::vector<double>, 4> recoveries;
  for (int i = 0; i < 4; ++i) {
    steepest[i] = steepest_climb(shape.level, 0.155 + 0.03 * i);
    recoveries[i] = climb_slopes(shape.level, 0.095 + 0.03 * i);
  }
  std::array<double, 24> picks{};
  Random random(0);
  for (std::size_t i = 0; i < picks.size(); ++i) {
    picks[i] = static_cast<double>(
        end_of_steep_stretch(shape.level, draw_criterion(random), steepest[i % 4], recoveries[i / 6]));
  }
  std::ranges::sort(picks);
  return picks;
}

void add_panel(const Shape& shape, FeatureColumns& columns) {
  const std::array<double, 24> picks = panel_picks(shape);
  const auto share_before = [&](double point) {
    return static_cast<double>(std::ranges::lower_bound(picks, point) - picks.begin()) / picks.size();
  };
  columns.add("panel_before", share_before);
  for (const auto& [name, reach] : {std::pair("panel_within_2%", 0.02), {"panel_within_5%", 0.05}}) {
    const double steps = reach * shape.span;
    columns.add(name, [&](int i) { return share_before(i + steps) - share_before(i - steps); });
  }
  for (const auto& [name, rank] :
       {std::pair("past_panel_early", 2), {"past_panel_median", 12}, {"past_panel_late", 21}}) {
    const double pick = picks[rank];
    columns.add(name, [&](int i) { return (i - pick) / shape.span; });
  }
}

}  // namespace

void add_shape_features(const Curve& curve, const RulePicks& picks, FeatureColumns& columns) {
  const Shape shape = shape_of(curve);
  add_slopes(shape, columns);
  add_outlook(shape, columns);
  add_panel(shape, columns);
  const auto add_distance = [&](std::string_view name, double point) {
    columns.add(name, [&](int i) { return (i - point) / shape.span; });
  };
  // Stricter and laxer readings, for labs whose raters hold them.
  const std::vector<double> recovery = climb_slopes(shape.level, YieldCriterion().recovery_gain);
  for (const auto& [name, slope] : {std::pair("past_fall_to_95%", 0.95),
                                    {"past_fall_to_88%", 0.88},
                                    {"past_fall_to_70%", 0.7},
                                    {"past_fall_to_50%", 0.5}}) {
    const YieldCriterion criterion{.fallen_slope = slope, .recovery_slope = slope + 0.04, .tear_reach = 0};
    add_distance(name,
                 static_cast<double>(end_of_steep_stretch(shape.level, criterion, shape.steepest, recovery)));
  }
  const auto point_at = [&](double strain) { return (strain - curve.strain[curve.onset]) / curve.step; };
  add_distance("past_steepest_point", point_at(picks.of("inflection")));
  add_distance("past_maximum", point_at(curve.peak_strain));
  columns.add("noise", [&](int) { return curve.noise / curve.rise(); });
}

}  // namespace palpate::tensile
