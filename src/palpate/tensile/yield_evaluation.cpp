#include "palpate/tensile/yield_evaluation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "palpate/signal/hypothesis.h"
#include "palpate/signal/statistics.h"

namespace palpate::tensile {
namespace {

/// The largest stress up to a strain, so that a pick just over the edge of a tear is not charged with the
/// drop.
double stress_reached(const Curve& curve, double strain) {
  double stress = curve.stress_at(strain);
  for (std::size_t i = curve.onset; i <= curve.peak && curve.strain[i] <= strain; ++i) {
    stress = std::max(stress, curve.stress[i]);
  }
  return stress;
}

}  // namespace

std::vector<bool> in_window(const CurveFeatures& features, double strain, double window) {
  const double reach = std::max(window * features.window_scale, features.strain[1] - features.strain[0]) / 2;
  std::vector<bool> inside;
  inside.reserve(features.strain.size());
  for (const double point : features.strain) inside.push_back(std::abs(point - strain) <= reach);
  return inside;
}

double rows_right(const LabelledCurve& curve, std::span<const double> scores, double window) {
  const std::vector<bool> positive = in_window(curve.features, curve.label, window);
  double right = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) right += (scores[i] > 0.5) == positive[i] ? 1 : 0;
  return right / static_cast<double>(scores.size());
}

Picks rule_picks(std::span<const LabelledCurve> curves, const Rule& rule, double window) {
  Picks picks;
  for (const LabelledCurve& curve : curves) {
    const double found = curve.rules.of(rule.name);
    const double strain = std::isnan(found) ? curve.curve.peak_strain : found;
    const std::vector<bool> inside = in_window(curve.features, strain, window);
    picks.push_back({strain, rows_right(curve, std::vector<double>(inside.begin(), inside.end()), window)});
  }
  return picks;
}

PickError error_of(const LabelledCurve& curve, double pick) {
  const bool ranged = !std::isnan(curve.label_low + curve.label_high);
  return {
      .hit = ranged ? pick >= curve.label_low && pick <= curve.label_high
                    : std::abs(pick - curve.label) <= 0.03 * curve.curve.peak_strain,
      .strain = std::abs(pick / curve.label - 1),
      .stress = std::abs(stress_reached(curve.curve, pick) / stress_reached(curve.curve, curve.label) - 1)};
}

Accuracy accuracy_of(std::span<const LabelledCurve> curves, const Picks& picks,
                     std::span<const std::size_t> subset) {
  std::vector<double> hits, strain, stress;
  double rows = 0;
  double right = 0;
  for (std::size_t k = 0; k < (subset.empty() ? curves.size() : subset.size()); ++k) {
    const std::size_t i = subset.empty() ? k : subset[k];
    const PickError error = error_of(curves[i], picks[i].strain);
    hits.push_back(error.hit ? 1 : 0);
    strain.push_back(error.strain);
    stress.push_back(error.stress);
    const auto count = static_cast<double>(curves[i].features.strain.size());
    rows += count;
    right += count * picks[i].rows_right;
  }
  stress = signal::finite_values(stress);
  return {.hit_rate = signal::mean(hits),
          .row_accuracy = right / rows,
          .mean_strain_error = signal::mean(strain),
          .sd_strain_error = signal::standard_deviation(strain),
          .median_strain_error = signal::median(strain),
          .mean_stress_error = signal::mean(stress),
          .median_stress_error = signal::median(stress)};
}

Agreement agreement_of(std::span<const double> labels, std::span<const double> picks) {
  std::vector<double> differences(labels.size());
  std::ranges::transform(picks, labels, differences.begin(), std::minus());
  const signal::MeanDifference test = signal::compare_means(labels, picks);
  const double r = signal::correlation(labels, picks);
  const double bias = signal::mean(differences);
  const double reach = 1.96 * signal::standard_deviation(differences);
  return {.t = test.t,
          .t_p = test.p,
          .pearson_r = r,
          .pearson_p = signal::correlation_p(r, labels.size()),
          .slope_through_origin = std::inner_product(labels.begin(), labels.end(), picks.begin(), 0.0) /
                                  std::inner_product(labels.begin(), labels.end(), labels.begin(), 0.0),
          .bias = bias,
          .lower_limit = bias - reach,
          .upper_limit = bias + reach};
}

}  // namespace palpate::tensile
