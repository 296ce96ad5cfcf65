#include "palpate/fem/shared_tangent.h"

#include <algorithm>
#include <array>

#include "palpate/core/dot.h"
#include "palpate/core/error.h"

namespace palpate::fem {
namespace {

std::vector<int> held_by_all(const std::vector<std::shared_ptr<const Supports>>& variants) {
  std::vector<int> held;
  for (int dof = 0; dof < variants[0]->domain().dof_count(); ++dof) {
    if (std::ranges::all_of(variants, [&](const auto& variant) { return variant->unknown_of(dof) < 0; }))
      held.push_back(dof);
  }
  return held;
}

/// How many dofs each unknown moves; last, how many are held.
std::vector<int> count_dofs(const Supports& supports) {
  std::vector<int> counts(supports.unknown_count() + 1);
  for (int dof = 0; dof < supports.domain().dof_count(); ++dof)
    ++(supports.unknown_of(dof) < 0 ? counts.back() : counts[supports.unknown_of(dof)]);
  return counts;
}

}  // namespace

bool SharedTangent::suits(const std::vector<std::shared_ptr<const Supports>>& variants) {
  const std::vector<int> common = held_by_all(variants);
  const int dimension = variants[0]->domain().dimension();
  std::array<int, 3> held{};
  for (const int dof : common) ++held[dof % dimension];
  // Held across at one node alone, a solid could still spin.
  if (std::ranges::count(held, 0) > 3 - dimension || (dimension == 3 && held[0] + held[1] < 3)) return false;
  return std::ranges::all_of(variants, [&](const auto& variant) {
    const std::vector<int> counts = count_dofs(*variant);
    return counts[1] == 1 && counts.back() <= 2 * std::ssize(common);
  });
}

SharedTangent::SharedTangent(std::vector<std::shared_ptr<const Supports>> variants)
    : common_(variants[0]->shared_domain(), held_by_all(variants)), factor_(common_.pattern()) {
  std::vector<bool> has_tied;
  for (std::shared_ptr<const Supports>& supports : variants) {
    has_tied.push_back(count_dofs(*supports)[0] > 1);
    variants_.push_back(
        {.supports = supports, .common_unknowns = std::vector<int>(supports->unknown_count())});
  }
  for (int dof = 0; dof < common_.domain().dof_count(); ++dof) {
    const int unknown = common_.unknown_of(dof);
    for (std::size_t index = 0; unknown >= 0 && index < variants_.size(); ++index) {
      Variant& variant = variants_[index];
      const int own = variant.supports->unknown_of(dof);
      if (own >= 0) variant.common_unknowns[own] = unknown;
      if (own > 0 || (own == 0 && !has_tied[index])) continue;
      if (loose_.empty() || loose_.back() != unknown) loose_.push_back(unknown);
      variant.contact.push_back(static_cast<int>(loose_.size()) - 1);
      variant.tied.push_back(own == 0 ? 1 : 0);
    }
  }
  for (Variant& variant : variants_) {
    if (!variant.contact.empty())
      variant.factor.emplace(sparse::dense_pattern(static_cast<int>(variant.contact.size())));
  }
}

void SharedTangent::factorize(const Instant& instant) {
  Assembly assembly;
  assembly.evaluate(instant, {.displacement = std::vector<double>(common_.domain().dof_count())});
  const auto fill = [&](int cell, std::span<double> matrix) {
    const auto [values, factor] = assembly.tangent(cell);
    for (std::size_t k = 0; k < matrix.size(); ++k) matrix[k] = factor * values[k];
  };
  bool definite = factor_.factorize(fill, true);

  const std::size_t size = common_.unknown_count();
  responses_.assign(size * loose_.size(), 0);
  for (std::size_t i = 0; i < loose_.size(); ++i) responses_[i * size + loose_[i]] = 1;
  if (definite) factor_.solve(responses_);
  for (Variant& variant : variants_) {
    const auto compliance = [&](int, std::span<double> matrix) {
      auto entry = matrix.begin();
      for (const int column : variant.contact) {
        for (const int row : variant.contact) *entry++ = responses_[column * size + loose_[row]];
      }
    };
    definite = definite && (!variant.factor || variant.factor->factorize(compliance, true));
    if (definite && variant.factor) variant.factor->solve(variant.tied_reactions = variant.tied);
  }
  if (!definite)
    throw ConvergenceError("the body is free to move under the supports that all acquisitions share");
}

void SharedTangent::restore_contact(const Variant& variant, std::span<double> common) const {
  const std::vector<int>& contact = variant.contact;
  const std::size_t size = common_.unknown_count();
  const std::size_t sides = common.size() / size;
  const double tied_stiffness = dot(variant.tied, variant.tied_reactions);
  std::vector<double> gaps(sides * contact.size());
  for (std::size_t side = 0; side < sides; ++side) {
    const auto own = std::span(gaps).subspan(side * contact.size(), contact.size());
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = common[side * size + loose_[contact[i]]];
    // The tied dofs settle where their reactions sum to zero.
    const double travel = tied_stiffness > 0 ? dot(own, variant.tied_reactions) / tied_stiffness : 0;
    for (std::size_t i = 0; i < own.size(); ++i) own[i] -= travel * variant.tied[i];
  }
  variant.factor->solve(gaps);
  // Runs of consecutive responses are one matrix product.
  for (std::size_t first = 0, end = 1; first < contact.size(); first = end++) {
    while (end < contact.size() && contact[end] == contact[end - 1] + 1) ++end;
    sparse::multiply_add({static_cast<int>(size), static_cast<int>(sides), static_cast<int>(end - first)}, -1,
                         {&responses_[contact[first] * size], 1, static_cast<std::ptrdiff_t>(size)},
                         {&gaps[first], 1, std::ssize(contact)},
                         {common.data(), static_cast<std::ptrdiff_t>(size)});
  }
}

void SharedTangent::solve(std::span<const Supports* const> variants, std::span<double> values) const {
  const auto variant_of = [&](std::size_t side) -> const Variant& {
    return *std::ranges::find(variants_, variants[side],
                              [](const Variant& own) { return own.supports.get(); });
  };
  const std::size_t size = common_.unknown_count();
  std::vector<double> common(size * variants.size());
  const auto for_unknowns = [&](auto copy) {
    double* own = values.data();
    for (std::size_t side = 0; side < variants.size(); ++side) {
      for (const int unknown : variant_of(side).common_unknowns) copy(*own++, common[side * size + unknown]);
    }
  };
  for_unknowns([](double own, double& shared) { shared = own; });
  factor_.solve(common);
  for (std::size_t first = 0, end = 1; first < variants.size(); first = end++) {
    while (end < variants.size() && variants[end] == variants[first]) ++end;
    if (variant_of(first).factor)
      restore_contact(variant_of(first), std::span(common).subspan(first * size, (end - first) * size));
  }
  for_unknowns([](double& own, double shared) { own = shared; });
}

}  // namespace palpate::fem
