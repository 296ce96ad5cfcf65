#include "palpate/inverse/sensitivity_rows.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "palpate/core/parallel.h"

namespace palpate::inverse {
namespace {

constexpr std::size_t rows_per_block = 48;
/// A component with this many times the noise of the depth component adds little.
constexpr double negligible_noise_ratio = 4;

std::vector<std::vector<int>> gather_round_nodes(const Problem& problem, const Step& step,
                                                 std::span<const double> weights) {
  const Setup& setup = problem.setup_of(step);
  const int dimension = problem.domain->dimension();
  const std::vector<double>& noise = setup.noise.effective;
  std::map<int, std::vector<int>> groups;
  for (int value = 0; value < setup.sampling.size(); ++value) {
    if (weights[value] == 0 || noise[value % dimension] > negligible_noise_ratio * noise.back()) continue;
    groups[setup.sampling.nearest_node(value / dimension) * dimension + value % dimension].push_back(value);
  }
  std::vector<std::vector<int>> members;
  members.reserve(groups.size() + setup.gauges.size());
  for (auto& [dof, group] : groups) members.push_back(std::move(group));
  for (std::size_t gauge = 0; gauge < setup.gauges.size(); ++gauge)
    members.push_back({static_cast<int>(setup.sampling.size() + gauge)});
  return members;
}

}  // namespace

SensitivityRows::SensitivityRows(const Forward& forward, std::size_t index, std::span<const double> weights)
    : columns_(forward.unknowns().size()) {
  const Problem& problem = forward.problem();
  const Step& step = problem.steps[index];
  const Setup& setup = problem.setup_of(step);
  members_ = gather_round_nodes(problem, step, weights.subspan(step.first_observation));
  values_.resize(count() * columns_);
  const std::size_t dofs = problem.domain->dof_count();
  parallel_chunks(count(), rows_per_block, [&](std::size_t begin, std::size_t end) {
    std::vector<double> forces((end - begin) * dofs);
    std::vector<double> adjoints(forces.size());
    const auto part = [&](std::vector<double>& all, std::size_t row) {
      return std::span(all).subspan((row - begin) * dofs, dofs);
    };
    for (std::size_t row = begin; row < end; ++row) {
      for (const std::size_t value : members_[row]) {
        if (value < setup.sampling.size()) {
          setup.sampling.add_row(value, 1 / static_cast<double>(members_[row].size()), part(forces, row));
        } else {
          for (const int dof : setup.gauges[value - setup.sampling.size()]) part(adjoints, row)[dof] = 1;
        }
      }
    }
    forward.equilibrium(index).balance(forces, adjoints);
    for (std::size_t row = begin; row < end; ++row) {
      std::vector<double> gradient(columns_);
      forward.add_gradient(index, part(adjoints, row), part(forces, row), gradient);
      std::ranges::copy(gradient, &values_[row * columns_]);
    }
  });
}

std::vector<double> weighted_rows(const SensitivityRows& rows, std::span<const double> weights) {
  std::vector<double> scaled;
  scaled.reserve(rows.count() * rows.row(0).size());
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const double factor = std::sqrt(weights[row]);
    for (const double value : rows.row(row)) scaled.push_back(factor * value);
  }
  return scaled;
}

}  // namespace palpate::inverse
