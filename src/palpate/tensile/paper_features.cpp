#include "palpate/signal/smoothing.h"
#include "palpate/tensile/feature_columns.h"

namespace palpate::tensile {
namespace {

/// The axes in which features are taken.
struct Frame {
  double strain_origin = 0;
  double strain_unit = 1;
  double stress_origin = 0;
  double stress_unit = 1;

  double strain(double value) const { return (value - strain_origin) / strain_unit; }
  double stress(double value) const { return (value - stress_origin) / stress_unit; }
};

/// A quantity along the grid with its derivative and integral, as a controller would take them.
struct Terms {
  std::vector<double> value, derivative, integral;
};

Terms terms_of(std::vector<double> values, double step, std::size_t half_window) {
  Terms terms{.derivative = signal::savitzky_golay(values, half_window, 3, 1), .integral = {0}};
  for (double& derivative : terms.derivative) derivative /= step;
  for (std::size_t i = 1; i < values.size(); ++i) {
    terms.integral.push_back(terms.integral.back() + step * (values[i - 1] + values[i]) / 2);
  }
  terms.value = std::move(values);
  return terms;
}

void add_stress_terms(const Terms& stress, std::span<const double> curvature, int peak,
                      FeatureColumns& columns) {
  constexpr int next = FeatureColumns::stride;
  const auto energy = [&](int i) { return held(stress.integral, i); };
  columns.add("stress", [&](int i) { return held(stress.value, i); });
  columns.add("stress_ratio", [&](int i) { return held(stress.value, i) / stress.value[peak]; });
  columns.add("slope", [&](int i) { return held(stress.derivative, i); });
  columns.add("slope_next", [&](int i) { return held(stress.derivative, i + next); });
  columns.add("slope_previous", [&](int i) { return held(stress.derivative, i - next); });
  columns.add("curvature", [&](int i) { return held(curvature, i); });
  columns.add("curvature_next", [&](int i) { return held(curvature, i + next); });
  columns.add("curvature_previous", [&](int i) { return held(curvature, i - next); });
  columns.add("energy", energy);
  columns.add("energy_ratio", [&](int i) { return energy(i) / energy(peak); });
  columns.add("energy_change_next", [&](int i) { return energy(i + next) - energy(i); });
  columns.add("energy_change_previous", [&](int i) { return energy(i) - energy(i - next); });
}

}  // namespace

void add_paper_features(const Curve& curve, const RulePicks& picks, FeatureSet set, FeatureColumns& columns) {
  const bool cauchy = set == FeatureSet::chung2024;
  const double onset = curve.strain[curve.onset];
  const Frame frame =
      cauchy ? Frame{} : Frame{onset, curve.span / reference_span, curve.preload, curve.rise()};
  const double step = curve.step / frame.strain_unit;
  const auto strain = [&](int i) { return frame.strain(onset) + i * step; };
  const int peak = static_cast<int>(curve.peak - curve.onset);

  // Nothing past the maximum is read: many files end there, and a pick should not depend on whether they do.
  std::vector<double> stresses, tensions;
  for (int i = 0; i < columns.rows * FeatureColumns::stride; ++i) {
    stresses.push_back(frame.stress(curve.stress[curve.onset + std::min(i, peak)]));
    // Tension over thickness, from either stress.
    const double root = std::sqrt(std::max(1 + strain(i), 0.01));
    tensions.push_back(cauchy ? stresses.back() / root : stresses.back() * root);
  }
  std::vector<double> curvature = signal::savitzky_golay(stresses, curve.half_window, 3, 2);
  for (double& value : curvature) value /= step * step;
  const Terms stress = terms_of(std::move(stresses), step, curve.half_window);
  const Terms tension = terms_of(std::move(tensions), step, curve.half_window);

  add_stress_terms(stress, curvature, peak, columns);
  columns.add("secant", [&](int i) { return stress.value[i] / std::max(strain(i), step); });
  columns.add("strain_ratio", [&](int i) { return strain(i) / frame.strain(curve.peak_strain); });
  columns.add("tension", [&](int i) { return tension.value[i]; });
  columns.add("tension_slope", [&](int i) { return tension.derivative[i]; });
  columns.add("tension_integral", [&](int i) { return tension.integral[i]; });
  const auto add_rule = [&](std::string_view name, double pick) {
    const double at = frame.strain(std::isnan(pick) ? curve.peak_strain : pick);
    columns.add(name, [&](int i) { return strain(i) - at; });
  };
  add_rule("past_elastic_rule", picks.of("elastic"));
  add_rule("past_max_secant_rule", picks.of("max-secant"));
  add_rule("past_christensen_rule", picks.of("christensen"));
}

}  // namespace palpate::tensile
