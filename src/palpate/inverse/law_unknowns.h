#pragma once

#include <span>
#include <vector>

#include "palpate/inverse/law_parts.h"
#include "palpate/material/least_squares.h"

namespace palpate::inverse {

/// The vector that a LawFit seeks: each part's free parameters, with shear over bulk modulus in place of the
/// latter; then the correction; then the controls.
class LawUnknowns {
 public:
  LawUnknowns(const Problem& problem, Laws start, std::span<const double> controls);

  const std::vector<double>& start() const { return start_; }
  const std::vector<material::Unknown>& bounds() const { return bounds_; }
  std::size_t per_part() const { return laws_.free.size(); }
  std::size_t correction() const { return laws_.materials.size() * per_part(); }
  std::size_t first_control() const { return correction() + 1; }

  material::Material material_at(std::span<const double> values, std::size_t part) const;
  Laws laws_at(std::span<const double> values) const;

  /// Every parameter that follows the free ones, as the unknowns of a Fit; and their values.
  Unknowns of_fit(const Problem& problem) const;
  std::vector<double> fit_values(std::span<const double> values, const Unknowns& unknowns) const;

  /// χ² of a broad prior about the start, which only steadies what the data leave open.
  double prior_cost(std::span<const double> values) const;
  void add_prior(std::span<const double> values, material::NormalEquations& equations) const;

  /// Shortens a long step, and returns false if it would make a law less stable.
  bool admit(std::span<const double> from, std::vector<double>& to) const;

 private:
  Laws laws_;
  std::vector<double> start_;
  std::vector<material::Unknown> bounds_;
};

}  // namespace palpate::inverse
