#include "palpate/inverse/mesh_error.h"

#include <cmath>

namespace palpate::inverse {

std::vector<double> mesh_error(const Problem& problem, std::span<const double> displacement) {
  // A kink in the middle of a cell is missed by a quarter of its jump times the size; errors of stiffness add
  // to that.
  // In 3-D a lesion is only a few cells across, and its inside must keep its say.
  const double share_of_jump = problem.domain->dimension() == 2 ? 0.4 : 0.08;
  const fem::Domain& domain = *problem.domain;
  const int dimension = domain.dimension();
  const int entries = dimension * dimension;
  std::vector<double> gradients(domain.cell_count() * entries);
  for (int cell = 0; cell < domain.cell_count(); ++cell)
    domain.mean_gradient(cell, displacement, &gradients[cell * entries]);

  std::vector<double> errors(domain.cell_count());
  for (const Link& link : problem.links) {
    double jump = 0;
    for (int k = 0; k < entries; ++k)
      jump += std::pow(gradients[link.first * entries + k] - gradients[link.second * entries + k], 2);
    errors[link.first] += jump / 2;
    errors[link.second] += jump / 2;
  }

  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    const double size =
        problem.lines.empty() ? std::pow(domain.cell_size(cell), 1.0 / dimension) : problem.cell_size;
    errors[cell] = share_of_jump * size * std::sqrt(errors[cell]);
  }
  return errors;
}

}  // namespace palpate::inverse
