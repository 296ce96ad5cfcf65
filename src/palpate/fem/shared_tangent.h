#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "palpate/fem/assembly.h"
#include "palpate/fem/supports.h"
#include "palpate/sparse/factor.h"

namespace palpate::fem {

/// One factorisation of a linear body for several sets of supports, such as a probe's positions. It holds
/// only the dofs that all of them hold. Each set then adds the reactions that bring its other held dofs back
/// to zero, and its tied dofs into line.
class SharedTangent {
 public:
  /// Whether they have most of their held dofs in common, enough to hold the body, and each at most one group
  /// of dofs that move as one.
  static bool suits(const std::vector<std::shared_ptr<const Supports>>& variants);

  explicit SharedTangent(std::vector<std::shared_ptr<const Supports>> variants);

  /// Throws ConvergenceError if the body is free to move.
  void factorize(const Instant& instant);
  /// As Factor::solve. Each right-hand side is on the unknowns of its own variant.
  void solve(std::span<const Supports* const> variants, std::span<double> values) const;
  void solve(const Supports& variant, std::span<double> values) const {
    solve(std::vector(values.size() / variant.unknown_count(), &variant), values);
  }

 private:
  struct Variant {
    std::shared_ptr<const Supports> supports;
    /// For each of its unknowns, that of the common supports.
    std::vector<int> common_unknowns;
    /// Its held and tied dofs, as indices into `loose_`, and for each 1 if it is tied.
    std::vector<int> contact;
    std::vector<double> tied;
    /// Of the compliance among those, and the reactions to a unit motion of the tied ones.
    std::optional<sparse::Factor> factor;
    std::vector<double> tied_reactions;
  };
  /// Adds the reactions' effect to solutions on the common unknowns.
  void restore_contact(const Variant& variant, std::span<double> common) const;

  Supports common_;
  sparse::Factor factor_;
  std::vector<Variant> variants_;
  /// The common unknowns that some variant holds, and the body's response to a unit force at each.
  std::vector<int> loose_;
  std::vector<double> responses_;
};

}  // namespace palpate::fem
