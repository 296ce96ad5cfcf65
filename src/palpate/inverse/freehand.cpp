#include "palpate/inverse/freehand.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "palpate/inverse/alternatives.h"
#include "palpate/inverse/resolution.h"

namespace palpate::inverse {
namespace {

using enum material::StressState;

struct Ranking {
  /// The likelier first.
  std::vector<Study> studies;
  bool is_decisive;
};

Ranking rank_view_models(const Study& study, const std::vector<Noise>& noise, const Progress& progress) {
  std::vector studies(2, study);
  studies[0].view_model = plane_strain;
  studies[1].view_model = plane_stress;
  const std::vector<double> lengths = description_lengths(studies, choose_cell_size(study, noise), progress);
  if (lengths[1] < lengths[0]) std::swap(studies[0], studies[1]);
  return {std::move(studies), std::abs(lengths[0] - lengths[1]) > decisive_length};
}

constexpr double doubtful_misfit = 1.5;

/// What the fit leaves of the axial displacements, against their noise; infinite if it failed.
double axial_misfit(const Reconstruction& result) {
  if (!result.rejection.empty() || !result.converged) return HUGE_VAL;
  double misfit = 0;
  for (const AcquisitionFit& fit : result.fits)
    misfit = std::fmax(misfit, fit.residual.back() / fit.noise.back());
  return misfit;
}

void span_both(Reconstruction& result, const Reconstruction& other) {
  for (auto& [name, map] : result.maps) {
    const bool is_low = name.ends_with("_low");
    if (!is_low && !name.ends_with("_high")) continue;
    std::ranges::transform(map.values, other.maps.at(name).values, map.values.begin(),
                           [&](double a, double b) { return is_low ? std::min(a, b) : std::max(a, b); });
  }
  const std::string name = result.solid.relative ? "relative_modulus" : "youngs_modulus";
  for (RegionSummary& region : result.regions) {
    double own = 0;
    double others = 0;
    for (std::size_t point = 0; point < region.mask.size(); ++point) {
      own += region.mask[point] ? result.maps.at(name).values[point] : 0;
      others += region.mask[point] ? other.maps.at(name).values[point] : 0;
    }
    region.mean_low *= std::min(1.0, others / own);
    region.mean_high *= std::max(1.0, others / own);
  }
}

}  // namespace

Study with_likelier_view_model(const Study& study, const std::vector<Noise>& noise,
                               const Progress& progress) {
  return std::move(rank_view_models(study, noise, progress).studies[0]);
}

Reconstruction reconstruct_freehand(const Study& study, const std::vector<Noise>& noise,
                                    const std::function<Reconstruction(const Study&)>& solve,
                                    const Progress& progress) {
  auto [studies, is_decisive] = rank_view_models(study, noise, progress);
  Reconstruction result = solve(studies[0]);
  std::optional<Reconstruction> other;
  // The ranking comes from a coarse mesh. Where its choice fits badly on the fine one, that decides.
  if (!is_decisive || axial_misfit(result) > doubtful_misfit) other = solve(studies[1]);
  if (other && axial_misfit(result) > doubtful_misfit && axial_misfit(*other) < 0.8 * axial_misfit(result)) {
    std::swap(result, *other);
    std::swap(studies[0], studies[1]);
  }
  if (!result.rejection.empty()) return result;
  std::string note = studies[0].view_model == plane_strain
                         ? "The tissue is taken to stay in the image plane (plane strain), which fits better"
                         : "The tissue is taken to bulge freely out of the image plane (plane stress), which "
                           "fits better";
  if (!is_decisive && other->rejection.empty()) {
    span_both(result, *other);
    note += ", but not by much, so the intervals span plane strain and plane stress";
  }
  result.warnings.push_back(note + ".");
  return result;
}

}  // namespace palpate::inverse
