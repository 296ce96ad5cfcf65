#include "palpate/inverse/conjugate_gradients.h"

#include "palpate/core/dot.h"

namespace palpate::inverse {

std::vector<double> conjugate_gradients(const LinearMap& matrix, const LinearMap& preconditioner,
                                        std::vector<double> right_side, double tolerance,
                                        int most_iterations) {
  std::vector<double> residual = std::move(right_side);
  std::vector<double> solution(residual.size());
  std::vector<double> direction = preconditioner(residual);
  double size = dot(residual, direction);
  const double enough = size * tolerance * tolerance;
  for (int iteration = 0; iteration < most_iterations && size > enough; ++iteration) {
    const std::vector<double> product = matrix(direction);
    const double length = size / dot(direction, product);
    if (!(length > 0)) break;
    for (std::size_t i = 0; i < solution.size(); ++i) {
      solution[i] += length * direction[i];
      residual[i] -= length * product[i];
    }
    const std::vector<double> preconditioned = preconditioner(residual);
    const double new_size = dot(residual, preconditioned);
    for (std::size_t i = 0; i < solution.size(); ++i)
      direction[i] = preconditioned[i] + new_size / size * direction[i];
    size = new_size;
  }
  return solution;
}

}  // namespace palpate::inverse
