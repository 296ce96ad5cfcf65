#include "palpate/inverse/uniform_leap.h"

#include <algorithm>
#include <cmath>

#include "palpate/material/parameters.h"

namespace palpate::inverse {

void Leap::consider(std::vector<material::Material>& networks) {
  constexpr double least_cosine = 0.98;
  constexpr double longest = 0.4;
  std::vector<double>& now = passes_.emplace_back();
  std::vector<double> units;
  for (const material::Material& network : networks) {
    for (const double weight : network.parameters) now.push_back(std::isfinite(weight) ? weight : 0);
    std::ranges::copy(material::typical_changes(network, strain_), std::back_inserter(units));
  }
  if (passes_.size() < 3) return;
  const std::vector<double>& before = passes_[passes_.size() - 2];
  double last_square = 0;
  double earlier_square = 0;
  double product = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const double last = (now[i] - before[i]) / units[i];
    const double earlier = (before[i] - passes_[passes_.size() - 3][i]) / units[i];
    last_square += last * last;
    earlier_square += earlier * earlier;
    product += earlier * last;
  }
  if (!(product > least_cosine * std::sqrt(last_square * earlier_square))) return;
  const double ratio = product / earlier_square;
  const double steps = std::min(ratio < 1 ? ratio / (1 - ratio) : HUGE_VAL, longest / std::sqrt(last_square));
  std::size_t i = 0;
  for (material::Material& network : networks) {
    double* weight = network.parameters.data();
    for (const material::Parameter& parameter : material::describe_parameters(network)) {
      *weight = std::clamp(*weight + steps * (now[i] - before[i]), parameter.lower, parameter.upper);
      ++weight;
      ++i;
    }
  }
  passes_.clear();
}

}  // namespace palpate::inverse
