#include "palpate/inverse/uniform_loop.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/material/parameters.h"

namespace palpate::inverse {
namespace {

// A cell's springs against its own stiffness.
constexpr double starting_firmness = 3;
constexpr double final_firmness = 0.5;

constexpr int most_attempts = 4;
constexpr std::size_t steps_if_repeated = 4;

StepSubset steps_within(const Problem& whole, double reach) {
  const auto motion = [](const Step& step) { return std::abs(step.amplitude); };
  std::vector<double> smallest(whole.setups.size(), HUGE_VAL);
  for (const Step& step : whole.steps) smallest[step.setup] = std::min(smallest[step.setup], motion(step));
  std::vector<std::size_t> steps;
  for (int setup = 0; setup < whole.setups.size(); ++setup) {
    std::vector<std::size_t> own;
    for (std::size_t index = 0; index < whole.steps.size(); ++index) {
      const Step& step = whole.steps[index];
      if (step.setup == setup && motion(step) <= std::max(reach, smallest[setup])) own.push_back(index);
    }
    // At finite strain the grips take turns to carry their forces. The ratio of those shows the law's shape,
    // so a step is taken once for each.
    const std::size_t turns =
        whole.domain->kinematics().finite_strain ? whole.setups[setup].gauges.size() : 1;
    for (const std::size_t index : turns > 1 ? spread(own, steps_if_repeated) : own)
      steps.insert(steps.end(), std::max<std::size_t>(turns, 1), index);
  }
  return {whole, steps};
}

}  // namespace

UniformLoop::UniformLoop(const Problem& whole, double reach, bool learns_poisson)
    : steps_(steps_within(whole, reach)),
      problem_(*steps_.problem),
      solves_(problem_),
      misfit_(problem_),
      learns_poisson_(learns_poisson),
      firmness_(starting_firmness) {
  // The weights are those of a body at rest, so that they owe nothing to the pretraining either.
  const std::vector<double> at_rest(problem_.domain->dof_count());
  misfit_.reweigh(std::vector<double>(problem_.observation_count), {problem_.steps.size(), at_rest}, 0);
  if (problem_.lines.empty()) misfit_.level_components();
}

std::vector<TrainingPairs> UniformLoop::solve(fem::Materials& networks, std::vector<double>& loads) {
  for (int attempt = 1;; ++attempt) {
    try {
      solves_.tie(misfit_, networks, firmness_);
      solves_.solve(networks, picked(loads, steps_.controls));
      break;
    } catch (const ConvergenceError&) {
      if (attempt == most_attempts) throw;
      for (material::Material& network : networks.kinds) material::scale_stress(network, 1.5);
    }
  }
  solves_.accept();
  load_change_ = 0;
  for (std::size_t index = 0; index < problem_.steps.size(); ++index) {
    const Step& step = problem_.steps[index];
    for (const TwoSolves::Handle& handle : solves_.handles(index)) {
      const double free = solves_.by_force(index).state.displacement[handle.dof];
      if (std::isfinite(step.force[handle.gauge]) || free == 0) continue;
      const double ratio = solves_.by_displacement(index).state.displacement[handle.dof] / free;
      loads[steps_.controls[step.first_control + handle.control]] *= ratio;
      load_change_ = std::max(load_change_, std::abs(ratio - 1));
    }
  }
  std::vector<TrainingPairs> pairs;
  pairs.reserve(networks.kinds.size());
  for (int kind = 0; kind < std::ssize(networks.kinds); ++kind)
    pairs.emplace_back(solves_, kind, learns_poisson_);
  return pairs;
}

double UniformLoop::pass(std::vector<std::size_t> shape, material::Material& network,
                         std::vector<double>& loads) {
  const double old_modulus = material::shear_modulus(network);
  fem::Materials networks{{network}};
  const TrainingPairs pairs = solve(networks, loads)[0];
  network = networks.kinds[0];
  // In a network that is far too soft the loads overpower the springs, and the pairs would soften it further.
  const double excess =
      misfit() / misfit_.mean_absolute_residual(std::vector<double>(problem_.observation_count));
  if (excess > 5 && problem_.has_force()) {
    material::scale_stress(network, 1 + excess);
  } else {
    pairs.train(std::move(shape), network);
  }
  return std::max(load_change_, std::abs(material::shear_modulus(network) / old_modulus - 1));
}

void UniformLoop::weigh_by_noise() {
  misfit_.reweigh(solves_.tied_prediction(), solves_.force_displacements(), 0);
  if (problem_.lines.empty()) misfit_.level_components();
  firmness_ = final_firmness;
}

}  // namespace palpate::inverse
