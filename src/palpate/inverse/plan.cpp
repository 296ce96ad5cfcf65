#include "palpate/inverse/plan.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/candidates.h"
#include "palpate/inverse/design.h"
#include "palpate/inverse/diagnosis.h"
#include "palpate/inverse/model_based.h"
#include "palpate/inverse/slab.h"
#include "palpate/inverse/strain_limits.h"
#include "palpate/inverse/validate.h"

namespace palpate::inverse {

Plan plan(const Study& study, int count, const Progress& progress) {
  validate(study);
  if (!study.body || study.body->mesh)
    throw InputError("planning needs a [body] with a size, on which to move the probe");
  if (needs_third_dimension(study)) return plan(in_three_dimensions(study), count, progress);
  std::vector<Noise> noise = assess_noise(study);
  if (const std::string objection = objection_to_data(study, noise); !objection.empty())
    throw InputError("{}", objection);

  // Only the broad features of the map matter, so a coarse mesh serves.
  const Study extended = with_candidates(study);
  noise.resize(extended.acquisitions.size(), Noise(noise.back()));
  const double cell_size = planning_cell_size(extended);
  const std::unique_ptr<Fit> fit = fit_modulus(study, noise, {&cell_size, 1}, progress);
  std::vector<double> travels;
  for (const Step& step : fit->problem().steps)
    travels.push_back(fit->values()[fit->unknowns().first_control() + step.first_control]);
  travels.resize(extended.acquisitions.size(), travels.back());
  const Problem problem = build_problem(extended, noise, cell_size);
  Design design(extended, problem, solid_of(fit->problem(), fit->unknowns(), fit->values()), travels,
                study.acquisitions.size(), progress);

  const auto candidates_at = [&](double load) {
    std::vector<Candidate> candidates;
    for (std::size_t index = study.acquisitions.size(); index < extended.acquisitions.size(); ++index) {
      progress.report("ranking",
                      static_cast<double>(index) / static_cast<double>(extended.acquisitions.size()));
      candidates.push_back(
          {*extended.acquisitions[index].probe, load * travels.back(), load, design.gain(index, load)});
    }
    return candidates;
  };
  Plan result{.ranking = candidates_at(1)};
  std::vector<Candidate> next = result.ranking;
  const double larger = std::min(2.0, doubtful_linear_strain / std::abs(noise.back().typical_strain));
  if (larger > 1.2) std::ranges::copy(candidates_at(larger), std::back_inserter(result.ranking));
  std::ranges::stable_sort(result.ranking, std::greater<>(), &Candidate::gain);

  for (int turn = 0; turn < count; ++turn) {
    if (turn > 0) next = candidates_at(1);
    const auto best = std::ranges::max_element(next, {}, &Candidate::gain);
    result.sequence.push_back(*best);
    design.add(study.acquisitions.size() + (best - next.begin()));
  }
  return result;
}

}  // namespace palpate::inverse
