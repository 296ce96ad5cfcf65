#pragma once

#include <cstddef>
#include <vector>

#include "palpate/core/progress.h"
#include "palpate/inverse/sensitivity_rows.h"
#include "palpate/inverse/solid.h"

namespace palpate::inverse {

/// The linearised posterior of a linear problem of which only some acquisitions have been made.
class Design {
 public:
  /// The first `made` acquisitions count as made. `travels` has the probe's travel for each acquisition.
  Design(const Study& study, const Problem& problem, const Solid& solid, const std::vector<double>& travels,
         std::size_t made, const Progress& progress);

  /// The share of the present variance in the region of interest that an acquisition would remove, at `load`
  /// times its travel.
  double gain(std::size_t acquisition, double load) const;
  void add(std::size_t acquisition);

 private:
  /// What one acquisition would tell: rows of J, and for each the variance of the noise and that of the
  /// mesh's error.
  struct Offer {
    SensitivityRows rows;
    std::vector<double> noise;
    std::vector<double> mesh_error;

    std::vector<double> weights(double load) const;
  };
  static Offer offer_of(const Forward& forward, std::size_t step);

  /// The covariance would fall by leftᵀ right; both are [unknown, row].
  struct Fall {
    int rows;
    std::vector<double> left;
    std::vector<double> right;
  };
  Fall fall(std::size_t acquisition, double load) const;

  int size_;
  std::vector<Offer> offers_;
  /// For each unknown, the volume of interest that it stands for.
  std::vector<double> interest_;
  std::vector<double> covariance_;
};

}  // namespace palpate::inverse
