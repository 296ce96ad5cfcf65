#include <algorithm>
#include <array>
#include <utility>

#include "palpate/core/vectorize.h"
#include "palpate/sparse/factor.h"
#include "palpate/sparse/workspace.h"

namespace palpate::sparse {
namespace {

/// From this many right-hand sides on, the matrix product is quicker than a pass for each.
constexpr int many_sides = 5;

/// Rows below the panel lose L x, and x becomes D⁻¹ x.
PALPATE_VECTORIZED void forward_one(const double* stored, int width, int height, double* values) {
  std::array<double, largest_pivot_block + 3> x{};
  for (int j = 0; j < width; ++j) x[j] = std::exchange(values[j], 0.0);
  for (int j = 0; j < width; j += 4) {
    const auto column = [&](int offset) { return stored + std::min(j + offset, width - 1) * height; };
    const double *a = column(0), *b = column(1), *c = column(2), *d = column(3);
#pragma omp simd
    for (int i = 0; i < height; ++i)
      values[i] -= a[i] * x[j] + b[i] * x[j + 1] + c[i] * x[j + 2] + d[i] * x[j + 3];
  }
  for (int j = 0; j < width; ++j) values[j] = -values[j];
}

/// The panel's rows lose Lᵀ times the rows below.
PALPATE_VECTORIZED void backward_one(const double* stored, int width, int height, double* values) {
  for (int j = 0; j < width; j += 4) {
    const auto column = [&](int offset) { return stored + std::min(j + offset, width - 1) * height; };
    const double *a = column(0), *b = column(1), *c = column(2), *d = column(3);
    double sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0;
#pragma omp simd reduction(+ : sum_a, sum_b, sum_c, sum_d)
    for (int i = width; i < height; ++i) {
      sum_a += a[i] * values[i];
      sum_b += b[i] * values[i];
      sum_c += c[i] * values[i];
      sum_d += d[i] * values[i];
    }
    const std::array sums = {sum_a, sum_b, sum_c, sum_d};
    for (int k = 0; k < std::min(4, width - j); ++k) values[j + k] -= sums[k];
  }
}

/// Each front has rows of its own, so subtrees never write to the same place.
class Substitution {
 public:
  Substitution(const Pattern& pattern, const double* panels, std::span<double> values, Workspace& workspace)
      : pattern_(pattern),
        panels_(panels),
        values_{values.data(), pattern.size()},
        sides_(static_cast<int>(values.size() / pattern.size())),
        rows_(workspace.borrow(pattern.total_rows() * sides_)) {}

  void forward(const Front& front) const {
    pattern_.for_children(front, [&](std::size_t i) { forward(pattern_.fronts()[front.children[i]]); });
    const Block rows = rows_of(front);
    for (int side = 0; side < sides_; ++side) {
      for (int i = 0; i < front.pivots; ++i) rows(i, side) = values_(pattern_.order()[front.first + i], side);
      std::fill(&rows(front.pivots, side), &rows(front.size, side), 0.0);
    }
    for (const int index : front.children) {
      const Front& child = pattern_.fronts()[index];
      for_shared_rows(child, rows, [](double own, double& parents) { parents += own; });
    }
    for (const Front::Panel& panel : front.panels) {
      const int height = front.size - panel.first;
      const Block part = rows.from(panel.first, 0);
      if (sides_ < many_sides) {
        for (int side = 0; side < sides_; ++side)
          forward_one(panels_ + panel.storage, panel.width, height, &part(0, side));
        continue;
      }
      const Buffer storage = allocate(panel.width * sides_);
      const Block x{storage.get(), panel.width};
      for (int side = 0; side < sides_; ++side) {
        for (int i = 0; i < panel.width; ++i) x(i, side) = std::exchange(part(i, side), 0.0);
      }
      const View stored{panels_ + panel.storage, 1, height};
      multiply_add({panel.width, sides_, panel.width}, 1, stored, x.view(), part);
      multiply_add({height - panel.width, sides_, panel.width}, -1, stored.from(panel.width, 0), x.view(),
                   part.from(panel.width, 0));
    }
  }

  void backward(const Front& front) const {
    const Block rows = rows_of(front);
    for (auto panel = front.panels.rbegin(); panel != front.panels.rend(); ++panel) {
      const int height = front.size - panel->first;
      const Block part = rows.from(panel->first, 0);
      if (sides_ < many_sides) {
        for (int side = 0; side < sides_; ++side)
          backward_one(panels_ + panel->storage, panel->width, height, &part(0, side));
        continue;
      }
      const View lower{panels_ + panel->storage + panel->width, 1, height};
      multiply_add({panel->width, sides_, height - panel->width}, -1, lower.transposed(),
                   part.view().from(panel->width, 0), part);
    }
    for (int side = 0; side < sides_; ++side) {
      for (int i = 0; i < front.pivots; ++i) values_(pattern_.order()[front.first + i], side) = rows(i, side);
    }
    pattern_.for_children(front, [&](std::size_t i) {
      const Front& child = pattern_.fronts()[front.children[i]];
      for_shared_rows(child, rows, [](double& own, double parents) { own = parents; });
      backward(child);
    });
  }

 private:
  Block rows_of(const Front& front) const { return {rows_.get() + front.row_offset * sides_, front.size}; }

  template <class Work>
  void for_shared_rows(const Front& child, Block parent, Work work) const {
    const Block own = rows_of(child);
    for (int side = 0; side < sides_; ++side) {
      for (const Front::Run& run : child.runs) {
        for (int i = 0; i < run.length; ++i) work(own(run.row + i, side), parent(run.parent_row + i, side));
      }
    }
  }

  const Pattern& pattern_;
  const double* panels_;
  Block values_;
  int sides_;
  Workspace::Loan rows_;
};

}  // namespace

void Factor::solve(std::span<double> values) const {
  if (values.empty()) return;
  const Substitution substitution(*pattern_, panels_.get(), values, *workspace_);
  substitution.forward(pattern_->root());
  substitution.backward(pattern_->root());
}

}  // namespace palpate::sparse
