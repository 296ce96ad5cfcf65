#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "palpate/inverse/forward.h"

namespace palpate::inverse {

/// Rows of J for one step, by adjoint solves in blocks. Points are far denser than nodes, so the measurements
/// of one component round one node are averaged into one row.
class SensitivityRows {
 public:
  /// Values without weight are left out, and so are components that are much noisier than the axial one.
  SensitivityRows(const Forward& forward, std::size_t step, std::span<const double> weights);

  std::size_t count() const { return members_.size(); }
  /// The observations that a row stands for, counted from the step's first.
  const std::vector<int>& members(std::size_t row) const { return members_[row]; }
  /// By every unknown of the fit.
  std::span<const float> row(std::size_t index) const {
    return std::span(values_).subspan(index * columns_, columns_);
  }

 private:
  std::size_t columns_;
  std::vector<std::vector<int>> members_;
  std::vector<float> values_;
};

/// The rows, one after another, each times the root of its weight.
std::vector<double> weighted_rows(const SensitivityRows& rows, std::span<const double> weights);

}  // namespace palpate::inverse
