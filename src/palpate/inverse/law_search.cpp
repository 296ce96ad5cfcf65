#include "palpate/inverse/law_search.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "palpate/core/error.h"
#include "palpate/inverse/law_maps.h"
#include "palpate/inverse/step_subset.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

using material::Material;
using Role = material::Parameter::Role;

constexpr int most_units = 4;
constexpr int weights_per_unit = 4;
/// In χ²: what a further unit, and concavity, must gain.
constexpr double price_of_unit = 12;
constexpr double price_of_concavity = 6;
constexpr std::array starting_angles = {-67.5, -22.5, 22.5, 67.5};

/// Up to `count` of each acquisition's steps.
StepSubset spread_steps(const Problem& whole, std::size_t count) {
  std::vector<std::size_t> steps;
  for (int setup = 0; setup < whole.setups.size(); ++setup) {
    std::vector<std::size_t> own;
    for (std::size_t index = 0; index < whole.steps.size(); ++index) {
      if (whole.steps[index].setup == setup) own.push_back(index);
    }
    std::ranges::copy(spread(own, count), std::back_inserter(steps));
  }
  return {whole, steps};
}

class Search {
 public:
  Search(bool learns_poisson, const Progress& progress)
      : learns_poisson_(learns_poisson), progress_(progress) {}

  /// Frees every parameter, or leaves those of the shape held.
  Laws freed(Laws laws, bool with_shape) const {
    const std::vector<material::Parameter> parameters = material::describe_parameters(laws.materials[0]);
    laws.free.clear();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const Role role = parameters[index].role;
      if (laws.alike_families && index > laws.materials[0].law->fibers[1].angle &&
          index < laws.materials[0].bulk_index())
        continue;
      if ((role != Role::bulk || learns_poisson_) && (role != Role::shape || with_shape))
        laws.free.push_back(index);
    }
    return laws;
  }

  /// The weights follow the residuals, so they are found again as those fall.
  void settle(LawFit& fit, int rounds, int steps) const {
    for (int round = 0; round < rounds; ++round) {
      fit.reweigh();
      fit.descend(steps, progress_);
    }
  }

  /// None if these laws have no equilibrium.
  std::optional<LawFit> rival(const LawFit& fit, Laws laws, int steps) const {
    try {
      LawFit other(fit.fit().shared_problem(), std::move(laws), fit.controls(), fit.mesh_error());
      other.weigh_as(fit);
      other.descend(steps, progress_);
      return other;
    } catch (const ConvergenceError&) {
      return {};
    }
  }

  /// Of the moduli and the fibres' angles.
  Laws first_estimate(const StepSubset& stage, const Laws& start, std::span<const double> controls) const {
    LawFit plain(stage.problem, freed(start, false), picked(controls, stage.controls));
    settle(plain, 2, 4);
    const std::vector<material::Fiber>& fibers = start.materials[0].law->fibers;
    if (fibers.empty()) return plain.laws();
    Laws best = plain.laws();
    double best_gain = 0;
    for (std::size_t first = 0; first < starting_angles.size(); ++first) {
      const bool are_two = fibers.back().angle != fibers.front().angle;
      for (std::size_t second = are_two ? first + 1 : first;
           second < (are_two ? starting_angles.size() : first + 1); ++second) {
        const std::optional<LawFit> other = rival(plain, turned(plain.laws(), {first, second}), 6);
        if (!other || other->gain_over(plain) <= best_gain) continue;
        best_gain = other->gain_over(plain);
        best = other->laws();
      }
    }
    return best;
  }

  void grow(LawFit& fit) const {
    if (Laws apart = fit.laws(); std::exchange(apart.alike_families, false))
      adopt(fit, freed(apart, true), price_of_unit);
    for (bool grew = true; std::exchange(grew, false);) {
      const material::Network network = *material::network_of(*fit.laws().materials[0].law);
      if (network.units < most_units)
        grew = adopt(fit, freed(with_another_unit(fit.laws()), true), price_of_unit) == Verdict::kept;
      if (!network.convex) continue;
      Verdict verdict = adopt(fit, concave(fit, true), price_of_concavity);
      // Cells that are too stiff round a notch ask for softening that the forces deny. The law may still fall
      // with an invariant.
      if (verdict == Verdict::loses_forces) verdict = adopt(fit, concave(fit, false), price_of_concavity);
      grew |= verdict == Verdict::kept;
    }
  }

 private:
  enum class Verdict { kept, gains_little, loses_forces };

  static Laws turned(Laws laws, std::array<std::size_t, 2> choice) {
    for (Material& material : laws.materials) {
      for (std::size_t family = 0; family < material.law->fibers.size(); ++family) {
        const std::size_t angle = material.law->fibers[family].angle;
        material.parameters[angle] = starting_angles[choice[family]];
        if (material::network_of(*material.law))
          material.parameters[angle + 1] = 0.3 * material.parameters[0];
      }
    }
    return laws;
  }

  static Laws concave(const LawFit& fit, bool may_soften) {
    std::vector<double> distortions;
    for (const Experience& cell : find_experience(fit.fit()))
      distortions.push_back(std::max(cell.compression, cell.tension));
    Laws laws = fit.laws();
    laws.distortion = signal::quantile(distortions, share_seen_by_one_law);
    laws.may_soften = may_soften;
    for (Material& material : laws.materials) material = material::admit_concave_units(material);
    return laws;
  }

  /// The new unit takes a share of the others' stiffness, and reads the invariant that they read least.
  static Laws with_another_unit(Laws laws) {
    constexpr double share = 0.2;
    for (Material& material : laws.materials) {
      material::Network network = *material::network_of(*material.law);
      const double shear = material::shear_modulus(material);
      double mix = 0;
      for (int unit = 0; unit < network.units; ++unit) {
        double* weights = &material.parameters[unit * weights_per_unit];
        mix += weights[0] / shear * weights[3];
        weights[0] *= 1 - share;
      }
      material.parameters.insert(material.parameters.begin() + network.units++ * weights_per_unit,
                                 {share * shear, 0, 0.3, mix < 0.5 ? 1.0 : 0.0});
      material.law = material::neural_law(network);
    }
    return laws;
  }

  Verdict adopt(LawFit& fit, Laws laws, double price) const {
    const auto parts = static_cast<double>(laws.materials.size());
    std::optional<LawFit> other = rival(fit, std::move(laws), 8);
    if (!other || other->gain_over(fit) < price * parts) return Verdict::gains_little;
    // Concave units can follow almost any field, and must not do so at the cost of the forces.
    if (!material::network_of(*other->laws().materials[0].law)->convex && other->loses_forces_to(fit))
      return Verdict::loses_forces;
    fit = std::move(*other);
    settle(fit, 1, 12);
    return Verdict::kept;
  }

  bool learns_poisson_;
  const Progress& progress_;
};

/// Two families start alike unless their moduli differ clearly.
bool has_alike_families(const Laws& laws) {
  return std::ranges::all_of(laws.materials, [](const Material& material) {
    const std::vector<material::Fiber>& fibers = material.law->fibers;
    if (fibers.size() < 2) return false;
    const double ratio = material.parameters[fibers[0].angle + 1] / material.parameters[fibers[1].angle + 1];
    return std::abs(std::log(ratio)) < std::log(1.5);
  });
}

/// What the finer problem adds to each prediction; empty without one, or if it has no equilibrium.
std::vector<double> find_mesh_error(const Problem& own, const Problem* finer, const Laws& laws) {
  if (finer == nullptr) return {};
  const auto predict = [&](const Problem& problem) {
    fem::Materials materials{laws.materials};
    const int pieces = problem.domain->cell_count() / own.domain->cell_count();
    for (const int part : laws.part_of_cell)
      materials.kind_of_cell.insert(materials.kind_of_cell.end(), pieces, part);
    const Unknowns unknowns(problem, std::move(materials), {});
    Forward forward(problem, unknowns);
    forward.solve(std::vector<double>(problem.control_count));
    return forward.prediction();
  };
  try {
    std::vector<double> error = predict(*finer);
    std::ranges::transform(error, predict(own), error.begin(), std::minus<>());
    return error;
  } catch (const ConvergenceError&) {
    return {};
  }
}

Laws with_angles_from_x(Laws laws) {
  for (Material& material : laws.materials) {
    for (const material::Fiber& fiber : material.law->fibers)
      material.parameters[fiber.angle] = std::remainder(material.parameters[fiber.angle], 180);
  }
  return laws;
}

}  // namespace

LawFit search_laws(const std::shared_ptr<const Problem>& problem, const Problem* finer, const Laws& start,
                   std::vector<double> controls, bool learns_poisson, const Progress& progress) {
  const Search search(learns_poisson, progress);
  const bool finite_strain = problem->domain->kinematics().finite_strain;
  const bool has_memory = start.materials[0].prony_terms() > 0;
  const std::size_t all = problem->steps.size();
  Laws laws = search.first_estimate(spread_steps(*problem, has_memory ? all : 1), start, controls);
  std::vector<double> mesh_error;
  if (finite_strain && material::network_of(*laws.materials[0].law)) {
    // The shape of the law needs some eight forces, where those are all that shows it.
    const StepSubset stage = spread_steps(*problem, has_memory                              ? all
                                                    : problem->setups[0].gauges.size() == 1 ? 8
                                                                                            : 4);
    laws.alike_families = has_alike_families(laws);
    LawFit fit(stage.problem, search.freed(laws, true), picked(controls, stage.controls));
    search.settle(fit, 1, 8);
    mesh_error = find_mesh_error(*problem, finer, fit.laws());
    if (!mesh_error.empty())
      fit = LawFit(stage.problem, fit.laws(), fit.controls(), picked(mesh_error, stage.observations));
    search.settle(fit, 2, 10);
    search.grow(fit);
    laws = fit.laws();
    for (std::size_t i = 0; i < stage.controls.size(); ++i) controls[stage.controls[i]] = fit.controls()[i];
  } else {
    mesh_error = find_mesh_error(*problem, finer, laws);
  }
  LawFit fit(problem, search.freed(with_angles_from_x(laws), finite_strain), controls, std::move(mesh_error));
  search.settle(fit, 1, 2);
  search.settle(fit, 1, 30);
  return fit;
}

}  // namespace palpate::inverse
