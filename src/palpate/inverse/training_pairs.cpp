#include "palpate/inverse/training_pairs.h"

#include <algorithm>
#include <cmath>

#include "palpate/material/parameters.h"
#include "palpate/material/training.h"
#include "palpate/material/volume.h"

namespace palpate::inverse {
namespace {

/// A network of a few weights needs no more cells than this.
constexpr int most_cells = 1000;

/// Bulk over shear modulus, for Poisson's ratios from -0.5 to 0.4999.
constexpr double least_bulk_ratio = 1.0 / 6;
constexpr double most_bulk_ratio = 5000;

/// Appends a cell's mean displacement gradient, times `factor`.
void add_gradient(const fem::Domain& domain, const fem::State& state, int cell, double factor,
                  std::vector<double>& gradients) {
  std::array<double, 9> gradient{};
  domain.mean_gradient(cell, state.displacement, gradient.data());
  for (int k = 0; k < domain.dimension() * domain.dimension(); ++k) gradients.push_back(factor * gradient[k]);
}

}  // namespace

TrainingPairs::TrainingPairs(const TwoSolves& solves, int kind, bool learns_poisson)
    : kinematics_(solves.problem().domain->kinematics()), learns_poisson_(learns_poisson) {
  const Problem& problem = solves.problem();
  const fem::Domain& domain = *problem.domain;
  std::vector<int> cells = each_cell(domain);
  std::erase_if(cells, [&](int cell) { return solves.materials().kind(cell) != kind; });
  std::vector<double> loaded_strains;
  for (std::size_t step = 0; step < problem.steps.size(); ++step) {
    if (!is_load_known(problem.steps[step])) continue;
    for (std::size_t i = 0; i < cells.size(); i += 1 + cells.size() / most_cells) {
      const int cell = cells[i];
      if (!problem.seen[cell]) continue;
      // The network reads strain / S; with the weight S, a pair counts by its energy.
      const double inverse_scale = solves.materials().at(cell).stiffness;
      add_gradient(domain, solves.by_displacement(step).state, cell, inverse_scale, strains_);
      add_gradient(domain, solves.by_force(step).state, cell, inverse_scale, loaded_strains);
      weights_.push_back(domain.cell_size(cell) / inverse_scale / solves.energy_unit(step));
    }
  }
  const material::Material& network = solves.materials().kinds[kind];
  stresses_.resize(strains_.size());
  material::respond(network, kinematics_, {loaded_strains}, {.stress = stresses_});
  const std::size_t size = domain.dimension() * domain.dimension();
  for (std::size_t first = 0; learns_poisson && kinematics_.leaves_volume_term() && first < stresses_.size();
       first += size) {
    std::array<double, 9> cofactor{};
    const double pressure =
        network.bulk_modulus() * material::volume_change(kinematics_, &loaded_strains[first], cofactor);
    for (std::size_t k = 0; k < size; ++k) stresses_[first + k] += pressure * cofactor[k];
  }
}

double TrainingPairs::train(std::vector<std::size_t> shape, material::Material& network,
                            double anchor) const {
  if (shape.empty()) anchor = 0;
  material::Training training{.varied = std::move(shape), .anchor = anchor};
  for (std::size_t index = 0; index < network.bulk_index(); ++index) {
    if (network.law->parameters[index].role == material::Parameter::Role::modulus)
      training.varied.push_back(index);
  }
  if (learns_poisson_) training.varied.push_back(network.bulk_index());
  const double old_ratio = network.bulk_modulus() / material::shear_modulus(network);
  const double error =
      material::train(network, kinematics_, {strains_, stresses_, weights_, learns_poisson_}, training);
  const double shear = material::shear_modulus(network);
  double& bulk = network.parameters[network.bulk_index()];
  bulk = learns_poisson_ ? std::clamp(bulk, least_bulk_ratio * shear, most_bulk_ratio * shear)
                         : old_ratio * shear;
  return error;
}

std::vector<double> stiffening_by_pairs(const TwoSolves& solves) {
  const Problem& problem = solves.problem();
  const fem::Domain& domain = *problem.domain;
  std::vector<double> factors(domain.cell_count());
  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    double wanted = 0;
    double present = 0;
    for (std::size_t step = 0; step < problem.steps.size(); ++step) {
      const TwoSolves::Solve& tied = solves.by_displacement(step);
      const auto displacement = domain.gather(cell, tied.state.displacement);
      for (int i = 0; i < domain.dofs_per_cell(); ++i) {
        wanted += solves.by_force(step).equilibrium.assembly().cell_force(cell)[i] * displacement[i];
        present += tied.equilibrium.assembly().cell_force(cell)[i] * displacement[i];
      }
    }
    factors[cell] = present > 0 ? wanted / present : 1;
  }
  return factors;
}

}  // namespace palpate::inverse
