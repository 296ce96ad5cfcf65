#include "palpate/inverse/law_misfit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace palpate::inverse {

LawMisfit::LawMisfit(const Problem& problem, const Misfit& plain, std::span<const double> prediction)
    : problem_(&problem), target_(plain.target()), weight_(plain.weight()) {
  for (const Step& step : problem.steps)
    forces_ += std::ranges::count_if(step.force, [](double force) { return std::isfinite(force); });
  force_inflation_ = std::max(1.0, costs(prediction).forces / std::max(1.0, forces_ - 2));
  const double inflation = shared_error(prediction);
  for (const Step& step : problem.steps) {
    const std::size_t gauges = problem.first_gauge(step);
    for (std::size_t i = step.first_observation; i < gauges + step.force.size(); ++i)
      weight_[i] /= i < gauges ? inflation : force_inflation_;
  }
}

/// The factor by which the variance of the residuals' sums over patches exceeds that of independent errors.
double LawMisfit::shared_error(std::span<const double> prediction) const {
  constexpr double patch_count = 30;
  const Problem& problem = *problem_;
  const int dimension = problem.domain->dimension();
  const double side = problem.view.typical_size() / std::pow(patch_count, 1.0 / dimension);
  std::map<std::array<int, 5>, std::array<double, 2>> patches;
  for (const Step& step : problem.steps) {
    const std::vector<fem::Point>& points = problem.setup_of(step).acquisition->displacements.points;
    for (std::size_t value = 0; value < problem.setup_of(step).sampling.size(); ++value) {
      const std::size_t i = step.first_observation + value;
      if (weight_[i] == 0) continue;
      std::array<int, 5> key = {0, 0, 0, static_cast<int>(value % dimension), step.setup};
      for (int axis = 0; axis < dimension; ++axis)
        key[axis] =
            static_cast<int>((points[value / dimension][axis] - problem.view.low[axis]) / side * 0.999);
      auto& [sum, count] = patches[key];
      sum += std::copysign(std::sqrt(weight_[i]), step.amplitude) * (prediction[i] - target_[i]);
      count += 1;
    }
  }
  double total = 0;
  for (const auto& [key, patch] : patches) total += patch[0] * patch[0] / patch[1];
  return std::fmax(1, total / static_cast<double>(patches.size()));
}

LawMisfit::Costs LawMisfit::costs(std::span<const double> prediction) const {
  Costs costs;
  for (const Step& step : problem_->steps) {
    const std::size_t gauges = problem_->first_gauge(step);
    for (std::size_t i = step.first_observation; i < gauges + step.force.size(); ++i)
      (i < gauges ? costs.displacements : costs.forces) +=
          weight_[i] * std::pow(prediction[i] - target_[i], 2);
  }
  return costs;
}

double LawMisfit::deviance(const Costs& costs) const {
  // The forces' noise is known only from their own scatter, so a few of them cannot say much.
  return costs.displacements +
         (forces_ > 2 ? (forces_ - 2) * std::log(costs.forces * force_inflation_ + forces_) : 0);
}

}  // namespace palpate::inverse
