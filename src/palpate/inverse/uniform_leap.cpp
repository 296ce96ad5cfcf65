#include "palpate/inverse/uniform_leap.h"

#include <algorithm>
#include <cmath>

#include "palpate/material/parameters.h"

namespace palpate::inverse {

double Leap::repeats(std::span<const double> units) const {
  constexpr double least_cosine = 0.98;
  if (passes_.size() < 3) return 0;
  const auto pass = passes_.rbegin();
  double last_square = 0;
  double earlier_square = 0;
  double product = 0;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const double last = (pass[0][i] - pass[1][i]) / units[i];
    const double earlier = (pass[1][i] - pass[2][i]) / units[i];
    last_square += last * last;
    earlier_square += earlier * earlier;
    product += earlier * last;
  }
  if (!(product > least_cosine * std::sqrt(last_square * earlier_square))) return 0;
  const double ratio = product / earlier_square;
  return std::min(ratio < 1 ? ratio / (1 - ratio) : HUGE_VAL, longest_ / std::sqrt(last_square));
}

void Leap::consider(double misfit, std::vector<material::Material>& networks) {
  if (!origin_.empty() && misfit > 1.5 * origin_misfit_) {
    networks = origin_;
    longest_ /= 3;
  }
  origin_.clear();
  std::vector<double>& now = passes_.emplace_back();
  std::vector<double> units;
  for (const material::Material& network : networks) {
    for (const double weight : network.parameters) now.push_back(std::isfinite(weight) ? weight : 0);
    std::ranges::copy(material::typical_changes(network, strain_), std::back_inserter(units));
  }
  const double times = repeats(units);
  if (times == 0) return;
  origin_ = networks;
  origin_misfit_ = misfit;
  const std::vector<double>& before = passes_[passes_.size() - 2];
  std::size_t i = 0;
  for (material::Material& network : networks) {
    double* weight = network.parameters.data();
    for (const material::Parameter& parameter : material::describe_parameters(network)) {
      *weight = std::clamp(*weight + times * (now[i] - before[i]), parameter.lower, parameter.upper);
      ++weight;
      ++i;
    }
  }
  passes_.clear();
}

}  // namespace palpate::inverse
