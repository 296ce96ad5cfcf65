#include "palpate/sparse/factor.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "palpate/core/vectorize.h"
#include "palpate/sparse/workspace.h"

namespace palpate::sparse {
namespace {

struct FrontMatrix {
  FrontMatrix(Workspace& workspace, int size, bool is_triangular)
      : storage(workspace.borrow(padded(size) * size, is_triangular)), block{storage.get(), padded(size)} {}
  /// Columns start on a cache line, and never a power of two apart, which would crowd one set of the cache.
  static std::ptrdiff_t padded(int size) { return (size + 7) / 8 * 8 | 8; }

  Workspace::Loan storage;
  Block block;
};

Block panel_block(const Front& front, const Front::Panel& panel, double* panels) {
  return {panels + panel.storage, front.size - panel.first};
}

/// Calls `work(clique, entries, scratch)` for each clique of a front, with room for its matrix.
template <class Work>
void for_cliques(const Front& front, Work&& work) {
  std::vector<double> matrix;
  int begin = 0;
  for (const Front::Clique& clique : front.cliques) {
    matrix.resize(clique.size * clique.size);
    work(clique, std::span(front.entries).subspan(begin, clique.entries_end - begin), std::span(matrix));
    begin = clique.entries_end;
  }
}

/// Adds the lower triangle of what eliminating a child has left.
PALPATE_VECTORIZED void add_child(const Front& child, Block from, Block to) {
  for (auto columns = child.runs.begin(); columns != child.runs.end(); ++columns) {
    for (int j = 0; j < columns->length; ++j) {
      for (auto rows = columns; rows != child.runs.end(); ++rows) {
        const double* source = &from(rows->row, columns->row + j);
        double* target = &to(rows->parent_row, columns->parent_row + j);
        const int length = rows->length;
#pragma omp simd
        for (int i = rows == columns ? j : 0; i < length; ++i) target[i] += source[i];
      }
    }
  }
}

class Elimination {
 public:
  Elimination(const Pattern& pattern, const Factor::Fill& fill, bool definite, double* panels,
              Workspace& workspace)
      : pattern_(pattern), fill_(fill), definite_(definite), panels_(panels), workspace_(workspace) {}

  std::optional<FrontMatrix> eliminate(const Front& front) const {
    std::array<std::optional<FrontMatrix>, 2> children;
    pattern_.for_children(
        front, [&](std::size_t i) { children[i] = eliminate(pattern_.fronts()[front.children[i]]); });

    FrontMatrix result(workspace_, front.size, true);
    const Block matrix = result.block;
    // The product also writes just above the diagonal, where stale numbers could be slow subnormals.
    for (int j = 0; j < front.size; ++j)
      std::fill(&matrix(std::max(0, j - 32), j), &matrix(front.size, j), 0.0);
    for (std::size_t i = 0; i < front.children.size(); ++i) {
      if (!children[i]) return std::nullopt;
      add_child(pattern_.fronts()[front.children[i]], children[i]->block, matrix);
      children[i].reset();
    }
    add_cliques(front, matrix);

    for (const Front::Panel& panel : front.panels) {
      const Block stored = panel_block(front, panel, panels_);
      const Block rest = matrix.from(panel.first, panel.first);
      const int width = panel.width;
      const int below = front.size - panel.first - width;
      if (!invert(width, rest.view(), stored, definite_)) return std::nullopt;
      for (int j = 0; j < width; ++j) std::fill_n(&stored(width, j), below, 0.0);
      const View coupling = rest.view().from(width, 0);
      multiply_add({below, width, width}, 1, coupling, stored.view(), stored.from(width, 0));
      multiply_add({below, below, width, true}, -1, stored.view().from(width, 0), coupling.transposed(),
                   rest.from(width, width));
    }
    return result;
  }

 private:
  void add_cliques(const Front& front, Block matrix) const {
    for_cliques(front, [&](const Front::Clique& clique, std::span<const Front::Entry> entries,
                           std::span<double> values) {
      fill_(clique.index, values);
      std::size_t first = 0;  // The first entry on or below the diagonal.
      for (const Front::Entry& column : entries) {
        while (entries[first].row < column.row) ++first;
        const double* source = &values[column.slot * clique.size];
        double* target = &matrix(0, column.row);
        for (const Front::Entry& row : entries.subspan(first)) target[row.row] += source[row.slot];
      }
    });
  }

  const Pattern& pattern_;
  const Factor::Fill& fill_;
  bool definite_;
  double* panels_;
  Workspace& workspace_;
};

/// With Z the inverse on a panel's later rows: Z₁₂ = -Lᵀ Z and Z₁₁ = D⁻¹ - Z₁₂ L.
void extend_inverse(View stored, int width, int below, Block inverse) {
  for (int j = 0; j < width; ++j) std::copy_n(&stored(0, j), width, &inverse(0, j));
  for (int j = width; j < width + below; ++j) std::fill_n(&inverse(0, j), width, 0.0);
  const View lower = stored.from(width, 0);
  multiply_add({width, below, below}, -1, lower.transposed(), inverse.view().from(width, width),
               inverse.from(0, width));
  multiply_add({width, width, below}, -1, inverse.view().from(0, width), lower, inverse);
  for (int i = 0; i < width; ++i) {
    for (int j = i + 1; j < width + below; ++j) inverse(j, i) = inverse(i, j);
  }
}

void visit_front(const Pattern& pattern, const Front& front, double* panels, Block parent,
                 Workspace& workspace, const Factor::Visit& visit) {
  const FrontMatrix matrix(workspace, front.size, false);
  const Block inverse = matrix.block;
  for (const Front::Run& columns : front.runs) {
    for (int j = 0; j < columns.length; ++j) {
      for (const Front::Run& rows : front.runs) {
        std::copy_n(&parent(rows.parent_row, columns.parent_row + j), rows.length,
                    &inverse(rows.row, columns.row + j));
      }
    }
  }
  for (auto panel = front.panels.rbegin(); panel != front.panels.rend(); ++panel) {
    extend_inverse(panel_block(front, *panel, panels).view(), panel->width,
                   front.size - panel->first - panel->width, inverse.from(panel->first, panel->first));
  }
  for_cliques(front, [&](const Front::Clique& clique, std::span<const Front::Entry> entries,
                         std::span<double> values) {
    std::ranges::fill(values, 0.0);
    for (const Front::Entry& column : entries) {
      for (const Front::Entry& row : entries)
        values[column.slot * clique.size + row.slot] = inverse(row.row, column.row);
    }
    visit(clique.index, values);
  });
  pattern.for_children(front, [&](std::size_t i) {
    visit_front(pattern, pattern.fronts()[front.children[i]], panels, inverse, workspace, visit);
  });
}

}  // namespace

Factor::Factor(std::shared_ptr<const Pattern> pattern)
    : pattern_(std::move(pattern)), panels_(allocate(pattern_->storage())), workspace_(Workspace::shared()) {}

bool Factor::factorize(const Fill& fill, bool definite) {
  return Elimination(*pattern_, fill, definite, panels_.get(), *workspace_)
      .eliminate(pattern_->root())
      .has_value();
}

void Factor::visit_inverse(const Visit& visit) const {
  visit_front(*pattern_, pattern_->root(), panels_.get(), {}, *workspace_, visit);
}

}  // namespace palpate::sparse
