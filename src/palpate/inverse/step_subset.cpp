#include "palpate/inverse/step_subset.h"

#include <algorithm>

namespace palpate::inverse {

StepSubset::StepSubset(const Problem& whole, std::span<const std::size_t> steps) {
  Problem part = whole;
  part.steps.clear();
  part.observation_count = part.control_count = 0;
  for (const std::size_t index : steps) {
    const Step& step = whole.steps[index];
    part.add(step);
    for (std::size_t control = 0; control < whole.setup_of(step).controls.size(); ++control)
      controls.push_back(step.first_control + control);
    for (std::size_t i = step.first_observation; i < whole.first_gauge(step) + step.force.size(); ++i)
      observations.push_back(i);
  }
  problem = std::make_shared<const Problem>(std::move(part));
}

std::vector<std::size_t> spread(std::span<const std::size_t> steps, std::size_t count) {
  std::vector<std::size_t> taken(std::min(count, steps.size()));
  for (std::size_t i = 0; i < taken.size(); ++i)
    taken[i] = steps[taken.size() == 1 ? steps.size() / 2 : (i + 1) * steps.size() / taken.size() - 1];
  return taken;
}

std::vector<double> picked(std::span<const double> values, std::span<const std::size_t> places) {
  std::vector<double> own(places.size());
  std::ranges::transform(places, own.begin(), [&](std::size_t place) { return values[place]; });
  return own;
}

}  // namespace palpate::inverse
