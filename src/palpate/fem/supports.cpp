#include "palpate/fem/supports.h"

#include <algorithm>

namespace palpate::fem {

Supports::Supports(std::shared_ptr<const Domain> domain, std::span<const int> held, std::span<const int> tied,
                   std::span<const std::vector<int>> grips)
    : domain_(std::move(domain)), tied_dof_(tied.empty() ? -1 : tied[0]) {
  constexpr int unnumbered = -2;
  unknown_of_dof_.assign(domain_->dof_count(), unnumbered);
  if (!tied.empty()) positions_.push_back(sparse::everywhere);
  for (const int dof : tied) unknown_of_dof_[dof] = 0;
  for (const std::vector<int>& grip : grips) {
    for (const int dof : grip) unknown_of_dof_[dof] = static_cast<int>(positions_.size());
    positions_.push_back(sparse::everywhere);
  }
  for (const int dof : held) unknown_of_dof_[dof] = -1;
  for (int dof = 0; dof < domain_->dof_count(); ++dof) {
    if (unknown_of_dof_[dof] != unnumbered) continue;
    unknown_of_dof_[dof] = static_cast<int>(positions_.size());
    positions_.push_back(domain_->mesh().nodes[dof / domain_->dimension()]);
  }
  for (int cell = 0; cell < domain_->cell_count(); ++cell) {
    if (std::ranges::any_of(domain_->dofs(cell), [&](int dof) { return unknown_of(dof) < 0; }))
      held_cells_.push_back(cell);
  }
}

const std::shared_ptr<const sparse::Pattern>& Supports::pattern() const {
  std::call_once(has_pattern_, [this] {
    sparse::Cliques cliques;
    std::vector<int> unknowns;
    for (int cell = 0; cell < domain_->cell_count(); ++cell) {
      unknowns.clear();
      for (const int dof : domain_->dofs(cell)) unknowns.push_back(unknown_of(dof));
      if (tied_dof_ >= 0) unknowns.push_back(0);
      cliques.add(unknowns);
    }
    pattern_ = std::make_shared<sparse::Pattern>(positions_, cliques);
  });
  return pattern_;
}

std::vector<double> Supports::reduce(std::span<const double> at_dofs) const {
  std::vector<double> sums(unknown_count());
  for (std::size_t dof = 0; dof < at_dofs.size(); ++dof) {
    if (unknown_of_dof_[dof] >= 0) sums[unknown_of_dof_[dof]] += at_dofs[dof];
  }
  return sums;
}

void Supports::expand(std::span<const double> unknowns, std::span<double> at_dofs) const {
  for (std::size_t dof = 0; dof < at_dofs.size(); ++dof) {
    if (unknown_of_dof_[dof] >= 0) at_dofs[dof] = unknowns[unknown_of_dof_[dof]];
  }
}

}  // namespace palpate::fem
