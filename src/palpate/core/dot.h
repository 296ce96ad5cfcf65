#pragma once

#include <numeric>
#include <span>

namespace palpate {

/// Σ aᵢ bᵢ over the length of `a`.
inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace palpate
