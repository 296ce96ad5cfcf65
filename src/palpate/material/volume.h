#pragma once

#include <span>

#include "palpate/material/material.h"

namespace palpate::material {

/// Returns J - 1 at one point (the trace of H at small strain), and writes its derivative by H. The volume
/// term that `respond` leaves to its caller adds bulk (J - 1) times that to the stress.
inline double volume_change(Kinematics kinematics, const double* displacement_gradient,
                            std::span<double> derivative) {
  const int dimension = kinematics.dimension();
  const auto f = [&](int row, int column) {
    row %= 3;
    column %= 3;
    const bool inside = kinematics.finite_strain && row < dimension && column < dimension;
    return (row == column ? 1 : 0) + (inside ? displacement_gradient[row * dimension + column] : 0);
  };
  double trace = 0;
  double determinant = 0;
#pragma GCC unroll 3
  for (int i = 0; i < dimension; ++i) {
#pragma GCC unroll 3
    for (int j = 0; j < dimension; ++j) {
      derivative[i * dimension + j] = f(i + 1, j + 1) * f(i + 2, j + 2) - f(i + 1, j + 2) * f(i + 2, j + 1);
    }
    trace += displacement_gradient[i * (dimension + 1)];
    determinant += f(0, i) * derivative[i];
  }
  return kinematics.finite_strain ? determinant - 1 : trace;
}

}  // namespace palpate::material
