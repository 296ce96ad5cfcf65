#pragma once

#include <memory>
#include <span>
#include <vector>

#include "palpate/inverse/problem.h"

namespace palpate::inverse {

/// Some of a problem's steps, as a problem of their own.
struct StepSubset {
  StepSubset(const Problem& whole, std::span<const std::size_t> steps);

  std::shared_ptr<const Problem> problem;
  /// Where each of its controls, and each of its observations, is among the whole problem's.
  std::vector<std::size_t> controls;
  std::vector<std::size_t> observations;
};

/// Up to `count` of the steps, evenly spread and ending with the last; one alone is the middle one.
std::vector<std::size_t> spread(std::span<const std::size_t> steps, std::size_t count);

std::vector<double> picked(std::span<const double> values, std::span<const std::size_t> places);

}  // namespace palpate::inverse
