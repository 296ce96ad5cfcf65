#include "palpate/inverse/pair_curvature.h"

#include <algorithm>
#include <numeric>

#include "palpate/core/error.h"

namespace palpate::inverse {
namespace {

/// A row sees only the size of a stress, so two shape variables or two loads may look more alike than they
/// are.
constexpr double ridge = 0.02;

/// What a cell counts where no springs hold it.
double share_of(const Problem& problem, std::size_t step, int cell) {
  constexpr double out_of_view = 0.15;
  constexpr double out_of_plane = 0.05;
  if (problem.lines.size() < 3) return problem.seen[cell] ? 1 : out_of_view;
  return problem.setup_of(problem.steps[step]).sampling.points_in(cell).empty() ? out_of_plane : 1;
}

std::shared_ptr<const sparse::Pattern> pattern_of(const Problem& problem, const Unknowns& unknowns,
                                                  const Prior& prior) {
  sparse::Cliques cliques;
  for (const Link& link : prior.links()) cliques.add(std::array{link.first, link.second});
  for (int unknown = 0; unknown < unknowns.size(); ++unknown) cliques.add(std::array{unknown});
  const std::size_t variables = unknowns.variables().size();
  std::vector<int> members(variables + problem.control_count);
  std::iota(members.begin() + variables, members.end(), unknowns.first_control());
  for (int cell = 0; cell < problem.domain->cell_count(); ++cell) {
    for (std::size_t v = 0; v < variables; ++v) members[v] = unknowns.index(v, cell);
    cliques.add(members);
  }
  std::vector<sparse::Position> positions = prior.positions();
  positions.resize(unknowns.size(), sparse::everywhere);
  return std::make_shared<sparse::Pattern>(positions, cliques);
}

}  // namespace

PairCurvature::PairCurvature(const Problem& problem, const Unknowns& unknowns, const Prior& prior)
    : problem_(problem), unknowns_(unknowns), prior_(prior), factor_(pattern_of(problem, unknowns, prior)) {}

void PairCurvature::fill_cell(int cell, const MismatchSlopes& slopes, std::span<double> matrix) const {
  const std::size_t variables = unknowns_.variables().size();
  const std::size_t size = variables + problem_.control_count;
  std::ranges::fill(matrix, 0.0);
  for (std::size_t step = 0; step < problem_.steps.size(); ++step) {
    const std::span<const double> row = slopes.pair_row(step, cell);
    const double share = share_of(problem_, step, cell);
    const auto place = [&](std::size_t k) {
      return k < variables ? k
                           : variables + problem_.steps[step].first_control +
                                 slopes.solves().handles(step)[k - variables].control;
    };
    for (std::size_t i = 0; i < row.size(); ++i) {
      const double entry = share * row[i];
      for (std::size_t j = 0; j < row.size(); ++j) matrix[place(i) * size + place(j)] += entry * row[j];
      if (i > 0 && (i < variables || row.size() > variables + 1))
        matrix[place(i) * (size + 1)] += ridge * entry * row[i];
    }
  }
}

void PairCurvature::factorize(const MismatchSlopes& slopes, std::span<const double> weights, double share) {
  const std::vector<Link>& links = prior_.links();
  std::vector<double> diagonal = prior_.weights();
  for (std::size_t index = 0; index < problem_.steps.size(); ++index) {
    const Step& step = problem_.steps[index];
    for (const TwoSolves::Handle& handle : slopes.solves().handles(index))
      diagonal[unknowns_.first_control() + step.first_control + handle.control] +=
          weights[problem_.first_gauge(step) + handle.gauge];
  }
  const auto fill = [&](int clique, std::span<double> matrix) {
    if (clique < links.size()) {
      matrix[0] = matrix[3] = links[clique].conductance;
      matrix[1] = matrix[2] = -matrix[0];
    } else if (const std::size_t rest = clique - links.size(); rest < diagonal.size()) {
      matrix[0] = diagonal[rest];
    } else {
      fill_cell(static_cast<int>(rest - diagonal.size()), slopes, matrix);
      for (double& entry : matrix) entry *= share;
    }
  };
  if (!factor_.factorize(fill, true)) throw ConvergenceError("the training pairs are no longer finite");
}

std::vector<double> PairCurvature::solve(std::span<const double> right_side) const {
  std::vector<double> solution(right_side.begin(), right_side.end());
  factor_.solve(solution);
  return solution;
}

Variances PairCurvature::variances() const {
  Variances variances{.links = std::vector<double>(prior_.links().size())};
  factor_.visit_inverse([&](int clique, std::span<const double> inverse) {
    if (clique < variances.links.size()) variances.links[clique] = inverse[0] + inverse[3] - 2 * inverse[1];
  });
  return variances;
}

}  // namespace palpate::inverse
