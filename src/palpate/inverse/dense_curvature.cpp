#include <algorithm>
#include <cmath>

#include "palpate/inverse/curvature.h"
#include "palpate/inverse/normal_inverse.h"
#include "palpate/inverse/step_groups.h"

namespace palpate::inverse {
namespace {

/// The rows of J are found again once the log stiffness has moved by this much, as a root mean square. They
/// change little, since a stiffer cell also strains less.
constexpr double stale_change = 0.35;
/// Of the largest dense matrix.
constexpr double most_entries = 8e7;

class DenseCurvature final : public Curvature {
 public:
  DenseCurvature(const Forward& forward, const Prior& prior)
      : forward_(forward), prior_(prior), groups_(group_steps(forward, forward.problem().steps.size())) {}

  void factorize(std::span<const double> weights) override {
    if (is_stale()) {
      rows_.clear();
      for (const StepGroup& group : groups_) rows_.emplace_back(forward_, group.representative, weights);
      stiffness_at_rows_ = forward_.materials().stiffness;
    }
    inverse_.reset();
    inverse_ = invert(normal_matrix(weights));
  }

  std::vector<double> solve(std::span<const double> right_side) const override {
    return inverse_->solve(right_side);
  }

  Variances variances() const override {
    Variances result = inverse_->variances();
    result.unknowns.resize(forward_.unknowns().first_control());
    return result;
  }

 private:
  bool is_stale() const {
    double squares = 0;
    for (std::size_t cell = 0; cell < stiffness_at_rows_.size(); ++cell) {
      squares += std::pow(std::log(forward_.materials().stiffness[cell] / stiffness_at_rows_[cell]), 2);
    }
    return rows_.empty() ||
           squares > stale_change * stale_change * static_cast<double>(stiffness_at_rows_.size());
  }

  NormalMatrix normal_matrix(std::span<const double> weights) const {
    const Problem& problem = forward_.problem();
    NormalMatrix matrix{.diagonal = prior_.weights(), .prior = prior_};
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const Step& chosen = problem.steps[groups_[g].representative];
      std::vector<double> row_weights(rows_[g].count());
      for (const Step& step :
           std::span(problem.steps).subspan(groups_[g].first, groups_[g].end - groups_[g].first)) {
        const double ratio = &step == &chosen ? 1 : step.amplitude / chosen.amplitude;
        for (std::size_t row = 0; row < row_weights.size(); ++row) {
          for (const int value : rows_[g].members(row))
            row_weights[row] += ratio * ratio * weights[step.first_observation + value];
        }
        for (std::size_t control = 0; &step != &chosen && control < problem.setup_of(step).controls.size();
             ++control) {
          matrix.diagonal[forward_.unknowns().first_control() + step.first_control + control] +=
              lone_control_weight(problem, step, weights);
        }
      }
      matrix.blocks.push_back({rows_[g], std::move(row_weights)});
    }
    return matrix;
  }

  const Forward& forward_;
  const Prior& prior_;

  std::vector<StepGroup> groups_;
  std::vector<SensitivityRows> rows_;
  std::vector<double> stiffness_at_rows_;
  std::unique_ptr<NormalInverse> inverse_;
};

}  // namespace

bool suits_dense_curvature(const Forward& forward) {
  const Problem& problem = forward.problem();
  const bool has_planes = std::ranges::all_of(problem.setups, [](const Setup& setup) {
    const fem::Axes& grid = setup.acquisition->displacements.grid;
    return grid.size() == 3 && grid[1].size() <= 2;
  });
  const auto unknowns = static_cast<double>(forward.unknowns().size());
  const double rows = static_cast<double>(group_steps(forward, problem.steps.size()).size()) *
                      std::pow(problem.domain->cell_count(), 2.0 / 3);
  return has_planes && unknowns * std::min(unknowns, rows) <= most_entries;
}

std::unique_ptr<Curvature> dense_curvature(const Forward& forward, const Prior& prior) {
  return std::make_unique<DenseCurvature>(forward, prior);
}

}  // namespace palpate::inverse
