#include "palpate/tensile/analysis.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/signal/resampling.h"
#include "palpate/signal/smoothing.h"

namespace palpate::tensile {
namespace {

double largest_magnitude(std::span<const double> values) {
  if (values.empty()) return missing;
  const auto [lowest, highest] = std::ranges::minmax(values);
  return std::max(-lowest, highest);
}

/// A rise that stands clear of the scatter, and of the steps of the load cell's last digit.
bool carries_load(const Curve& curve, std::span<const double> load) {
  if (curve.empty()) return false;
  double quantum = curve.rise();
  for (std::size_t i = 1; i < load.size(); ++i) {
    const double change = std::abs(load[i] - load[i - 1]);
    if (change > 0) quantum = std::min(quantum, change);
  }
  const double scatter = std::max(curve.noise, signal::noise_scale(load));
  // Averaged, so that a spike is no rise.
  const auto [lowest, highest] =
      std::ranges::minmax(signal::moving_average(curve.measured, curve.half_window));
  return highest - lowest > 8 * scatter && curve.rise() > 8 * scatter && curve.rise() > 4.5 * quantum;
}

/// The pull is just the last of several like cycles. A viscous specimen's load then falls before the turn,
/// though nothing fails.
bool repeats_a_cycle(const Loading& loading) {
  const Rows pull = loading.protocol.pull;
  return std::ranges::any_of(loading.protocol.cycles, [&](const Stroke& cycle) {
    return cycle.end <= pull.first && loading.x[cycle.top] > 0.95 * loading.x[pull.last] &&
           loading.y[pull.last] > 0.7 * loading.y[cycle.top];
  });
}

/// Over the middle of the rise, clear of any wait before it.
double pull_rate(const Analysis& analysis) {
  const Curve& curve = analysis.curve;
  const Loading& loading = analysis.loading;
  if (loading.time.empty()) return missing;
  const auto row = [&](double share) {
    return static_cast<std::size_t>(analysis.row_at(std::lerp(curve.slack, curve.peak_strain, share)));
  };
  const Rows middle{row(0.1), row(0.9)};
  return signal::fit_line(middle.of(loading.time), middle.of(loading.x)).slope;
}

/// Drops a pick that only marks the end of the rise: the curve was stopped, or broke, without having yielded.
YieldChoice without_false_yield(const Analysis& analysis, YieldChoice choice) {
  const Curve& curve = analysis.curve;
  const double window = 2 * static_cast<double>(curve.half_window) * curve.step;
  const bool is_steep_to_the_end = analysis.picks.of("slope-drop") >= curve.peak_strain - 2 * curve.step;
  if (repeats_a_cycle(analysis.loading)) return {.source = std::move(choice.source)};
  bool is_false = false;
  if (std::isnan(analysis.ultimate.x)) {
    is_false = (is_steep_to_the_end && choice.x > curve.peak_strain - 2 * window) ||
               choice.x > curve.peak_strain - window / 4;
  } else {
    const bool is_last = curve.samples.strain.back() - curve.peak_strain < window;
    const double remaining =
        signal::interpolate(curve.samples.strain, curve.samples.stress, curve.peak_strain + window / 4);
    const bool snapped = is_last || remaining < curve.preload + curve.rise() / 4;
    is_false = is_steep_to_the_end && snapped && choice.x > curve.peak_strain - window / 2;
  }
  if (!is_false) return choice;
  return {.second = choice.second, .source = std::move(choice.source), .doubt = std::move(choice.doubt)};
}

YieldChoice pick_yield(Analysis& analysis, const AnalysisSettings& settings) {
  const Loading& loading = analysis.loading;
  Curve cauchy;
  if (settings.curve.cauchy && loading.axes.x_is_strain) {
    cauchy = prepare_curve(loading.protocol.pull.of(loading.x), loading.protocol.pull.of(loading.y),
                           settings.curve);
  }
  if (settings.curve.cauchy && !(loading.axes.x_is_strain && loading.axes.y_is_stress)) {
    analysis.doubts.emplace_back(
        "the chung2024 preset needs stress and strain, and this test lacks dimensions");
  }
  const Curve& curve = cauchy.empty() ? analysis.curve : cauchy;
  RuleSettings rule_settings = settings.rules;
  if (!loading.axes.x_is_strain) rule_settings.average_window = rule_settings.offset = missing;
  analysis.picks = apply_rules(curve, rule_settings);
  return settings.yield_method.choose(curve, analysis.picks);
}

std::vector<double> named_tangents(const Analysis& analysis, const AnalysisSettings& settings) {
  std::vector<double> places;
  places.reserve(settings.tangent_strains.size() + settings.tangent_stresses.size());
  const Curve& curve = analysis.curve;
  const Axes& axes = analysis.loading.axes;
  for (const double strain : settings.tangent_strains) places.push_back(axes.x_at(strain));
  for (const double stress : settings.tangent_stresses) places.push_back(x_at_stress(curve, axes, stress));
  if (places.empty()) return places;
  const std::vector<double> moduli = tangent_moduli(curve, axes);
  for (double& place : places) {
    const bool on_rise = place >= curve.strain.front() - curve.step && place <= curve.peak_strain;
    place = on_rise ? signal::interpolate(curve.strain, moduli, place) : missing;
  }
  return places;
}

void note_oddities(Analysis& analysis) {
  const Curve& curve = analysis.curve;
  const Protocol& protocol = analysis.loading.protocol;
  const auto earlier = std::ranges::count_if(
      protocol.cycles, [&](const Stroke& cycle) { return cycle.end <= protocol.pull.first; });
  if (earlier > 0)
    analysis.notes.push_back(
        fmt::format("the last pull was analysed, after {} cycle{}", earlier, earlier > 1 ? "s" : ""));
  const auto interrupts = [&](std::size_t row) {
    return row > protocol.pull.first && row < analysis.row_at(curve.peak_strain);
  };
  if (std::ranges::any_of(protocol.holds, interrupts, &Rows::last) ||
      std::ranges::any_of(protocol.cycles, interrupts, &Stroke::end)) {
    analysis.tears.clear();
    analysis.doubts.emplace_back("holds or cycles under load interrupt the pull, and may pass for yield");
  }
  const double shortfall = (std::min(curve.preload, 0.0) - curve.stress.back()) / curve.rise();
  if (shortfall > 0.05 || curve.preload < -0.05 * curve.rise()) {
    analysis.notes.push_back(
        fmt::format("the load {} below zero by {:.0f}% of its rise, so it was zeroed wrongly or under "
                    "preload, and all loads are too low",
                    shortfall > 0.05 ? "ends" : "starts",
                    -100 * std::min(curve.preload, curve.stress.back()) / curve.rise()));
  }
  if (signal::highest(curve.samples.stress) < 15)
    analysis.doubts.emplace_back("fewer than 15 rows lead up to the maximum");
  const auto level_rows =
      static_cast<std::size_t>(std::ranges::count(curve.samples.stress, curve.peak_stress));
  if (level_rows >= 10 && level_rows > signal::highest(curve.samples.stress) / 5) {
    analysis.doubts.emplace_back("the load stays exactly at its maximum; the load cell may have saturated");
  }
  if (curve.noise > 0.02 * curve.rise()) analysis.doubts.emplace_back("the noise exceeds 2% of the load");
  if (analysis.loading.axes.x_is_strain && curve.span > 10) {
    analysis.doubts.emplace_back("the strain exceeds 1000%; check the gauge length and the unit of strain");
  }
}

/// A recording whose load never rises with its extension.
void settle_without_rise(Analysis& analysis) {
  analysis.curve = {};
  analysis.cycles.clear();
  analysis.doubts.clear();
  const double scatter = signal::noise_scale(analysis.loading.y);
  std::erase_if(analysis.relaxations, [&](const Relaxation& hold) {
    return !(hold.peak_y - hold.final_y > 15 * scatter && hold.relaxed > 0.01);
  });
  analysis.status = analysis.relaxations.empty() ? Status::no_load : Status::no_failure;
  analysis.notes = {analysis.relaxations.empty() ? "the load does not rise clear of its noise"
                                                 : "a relaxation, with no pull"};
}

}  // namespace

std::string_view name(Status status) {
  constexpr std::array<std::string_view, 5> names = {"ok", "no-yield", "no-failure", "no-load", "error"};
  return names.at(static_cast<std::size_t>(status));
}

YieldMethod rule_method(const Rule& rule) {
  return {std::string(rule.definition), [&rule](const Curve&, const RulePicks& picks) {
            return YieldChoice{.x = picks.of(rule.name), .source = std::string(rule.name)};
          }};
}

void set_yield(Analysis& analysis, YieldChoice choice) {
  const Curve& curve = analysis.curve;
  analysis.choice = std::move(choice);
  analysis.yield = point_at(curve, analysis.choice.x);
  const bool yields = !std::isnan(analysis.yield.x);
  analysis.regions =
      elastic_regions(curve, analysis.loading.axes, yields ? analysis.yield.x : curve.peak_strain);
  analysis.status = std::isnan(analysis.ultimate.x) ? Status::no_failure
                    : yields                        ? Status::ok
                                                    : Status::no_yield;
}

Analysis analyse(const Recording& recording, const Geometry& geometry, const AnalysisSettings& settings) {
  Analysis analysis{.loading = make_loading(recording, geometry, settings.loading)};
  const Loading& loading = analysis.loading;
  analysis.notes = loading.notes;
  analysis.doubts = loading.doubts;
  analysis.peak_force = largest_magnitude(recording.force.values);
  analysis.cycles = measure_cycles(loading);
  analysis.relaxations = measure_relaxations(loading);
  const Rows pull = loading.protocol.pull;
  if (!loading.x.empty()) {
    analysis.curve =
        prepare_curve(pull.of(loading.x), pull.of(loading.y), {.smoothing = settings.curve.smoothing});
  }
  const Curve& curve = analysis.curve;
  if (!carries_load(curve, pull.of(loading.y))) {
    settle_without_rise(analysis);
    return analysis;
  }

  analysis.highest = highest_point(curve, loading.axes, pull.of(loading.x), pull.of(loading.y));
  if (settings.ends_at_failure || (reached_maximum(curve) && !repeats_a_cycle(loading))) {
    analysis.ultimate = analysis.highest;
    const double rupture = rupture_strain(curve);
    analysis.rupture = rupture <= std::max(analysis.highest.x, curve.peak_strain) ? analysis.highest
                                                                                  : point_at(curve, rupture);
  }
  analysis.tears = find_tears(curve);
  analysis.rate = pull_rate(analysis);
  analysis.tangents = named_tangents(analysis, settings);
  note_oddities(analysis);
  YieldChoice choice = pick_yield(analysis, settings);
  set_yield(analysis, without_false_yield(analysis, std::move(choice)));
  return analysis;
}

}  // namespace palpate::tensile
