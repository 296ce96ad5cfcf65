#include "palpate/inverse/mesh_diagnosis.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/view.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

// What a fit leaves beyond the noise, as shares of the motion within the body and of the forces.
constexpr double doubtful_miss = 0.03;
constexpr double excessive_miss = 0.25;
constexpr double doubtful_linear_strain = 0.05;

/// What is left of an acquisition's displacements beyond their noise, against their spread over the body.
double displacement_miss(const Fit& fit, int index) {
  const Setup& setup = fit.problem().setups[index];
  const Displacements& data = setup.acquisition->displacements;
  double left = 0;
  double spread = 0;
  for (int component = 0; component < data.components(); ++component) {
    left += std::fmax(0, std::pow(fit.misfit().residual(index, component).deviation, 2) -
                             4 * std::pow(setup.noise.effective[component], 2));
    for (std::size_t frame = 0; frame < data.steps(); ++frame) {
      std::vector<double> values(data.points.size());
      for (std::size_t point = 0; point < values.size(); ++point)
        values[point] = data.at(frame, point, component);
      spread += std::fmax(0, std::pow(signal::standard_deviation(signal::finite_values(values)), 2)) /
                static_cast<double>(data.steps());
    }
  }
  return std::sqrt(left / spread);
}

/// The worst gauge's root-mean-square error against the largest reading; infinite if its sign is wrong.
double force_miss(const Fit& fit, int index) {
  const Problem& problem = fit.problem();
  std::vector<std::array<double, 3>> sums(problem.setups[index].gauges.size());
  double largest = 0;
  for (const Step& step : problem.steps) {
    for (std::size_t gauge = 0; step.setup == index && gauge < sums.size(); ++gauge) {
      if (std::isnan(step.force[gauge])) continue;
      const double predicted = fit.forward().prediction()[problem.first_gauge(step) + gauge];
      auto& [squares, products, count] = sums[gauge];
      squares += std::pow(predicted - step.force[gauge], 2);
      products += predicted * step.force[gauge];
      count += 1;
      largest = std::max(largest, std::abs(step.force[gauge]));
    }
  }
  double worst = 0;
  for (const auto& [squares, products, count] : sums) {
    const double miss = std::sqrt(squares / count) / largest;
    worst = std::fmax(worst, products < 0 && miss > doubtful_miss ? HUGE_VAL : miss);
  }
  return worst;
}

void diagnose_acquisition(const Fit& fit, int index, Reconstruction& result) {
  const Setup& setup = fit.problem().setups[index];
  const std::string& name = setup.acquisition->name;
  const double force = force_miss(fit, index);
  if (std::isinf(force)) {
    result.rejection = fmt::format(
        "In {} the body moves against a force, so one of the two has the wrong sign. A grip's force is that "
        "on the body, positive along the axis; a probe's is positive when pressing.",
        name);
    return;
  }
  for (const auto& [what, miss] :
       {std::pair("displacements", displacement_miss(fit, index)), {"forces", force}}) {
    const std::string finding =
        fmt::format("The best fit misses the {} of {} by {:.0f}%", what, name, 100 * miss);
    if (miss > excessive_miss) {
      result.rejection = finding + ". Check the supports, the loads, the model and the units with --check.";
    } else if (miss > doubtful_miss) {
      result.warnings.push_back(finding + ", so the model is not the whole truth.");
    }
  }
  const Displacements& data = setup.acquisition->displacements;
  int outside = 0;
  for (std::size_t point = 0; point < data.points.size(); ++point)
    outside += setup.sampling.cell_of(point) < 0 && is_measured(data, point) ? 1 : 0;
  if (outside > 0)
    result.warnings.push_back(
        fmt::format("{} points of {} lie off the mesh, and were not used.", outside, name));
  if (std::abs(setup.noise.typical_strain) > doubtful_linear_strain && !result.solid.finite_strain) {
    result.warnings.push_back(
        fmt::format("The strain in {} reaches {:.0f}%. A linear model errs by about as much, which the "
                    "intervals do not include.",
                    name, 100 * std::abs(setup.noise.typical_strain)));
  }
}

}  // namespace

void diagnose_specimen(const Fit& fit, Reconstruction& result) {
  for (int index = 0; index < fit.problem().setups.size() && result.rejection.empty(); ++index)
    diagnose_acquisition(fit, index, result);
}

}  // namespace palpate::inverse
