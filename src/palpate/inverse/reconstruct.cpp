#include "palpate/inverse/reconstruct.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/autoprogressive.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/classic_autoprogressive.h"
#include "palpate/inverse/describe.h"
#include "palpate/inverse/diagnosis.h"
#include "palpate/inverse/freehand.h"
#include "palpate/inverse/mapping.h"
#include "palpate/inverse/model_based.h"
#include "palpate/inverse/resolution.h"
#include "palpate/inverse/slab.h"
#include "palpate/inverse/uniform.h"
#include "palpate/inverse/validate.h"

namespace palpate::inverse {
namespace {

double cell_size_for(const Study& study, const std::vector<Noise>& noise, Behavior behavior,
                     const Options& options) {
  if (options.cell_size <= 0) throw InputError("the cell size must be positive");
  return std::isnan(options.cell_size) ? choose_cell_size(study, noise, behavior) : options.cell_size;
}

/// A model that does not explain the data has no maps to show.
void withdraw_maps(Reconstruction& result) {
  result.maps.erase("tissue");
  for (auto& [name, map] : result.maps) {
    if (map.rank() > 1) std::ranges::fill(map.values, missing);
  }
  result.regions.clear();
  result.tissues.clear();
  result.curves = {};
}

Reconstruction find_material(const Study& study, const std::vector<Noise>& noise, Behavior behavior,
                             const Options& options, const Progress& progress) {
  const Model model = choose_model(study, noise, behavior, options);
  const std::vector<double> cell_sizes =
      cell_sizes_down_to(study, cell_size_for(study, noise, behavior, options));
  Reconstruction result = study.uniform
                              ? reconstruct_uniform(study, noise, model, cell_sizes.back(), progress)
                              : map_material(study, noise, model, cell_sizes, options, progress);
  if (study.uniform && result.rejection.empty() && options.method == Method::autoprogressive)
    result = learn_uniform_law(study, noise, model, cell_sizes.back(), options, result, progress);
  if (!result.rejection.empty()) withdraw_maps(result);
  return result;
}

}  // namespace

Reconstruction reconstruct(const Study& study, const Options& options, const Progress& progress) {
  validate(study);
  if (needs_third_dimension(study))
    return in_two_dimensions(reconstruct(in_three_dimensions(study), options, progress));
  const std::vector<Noise> noise = assess_noise(study);
  if (const std::string objection = objection_to_data(study, noise); !objection.empty())
    throw InputError("{}", objection);
  const Behavior behavior = resolve_behavior(study, noise, options.law);
  if (options.method == Method::autoprogressive) check_autoprogressive(study, behavior, options);
  const auto solve = [&](const Study& settled) {
    return find_material(settled, noise, behavior, options, progress);
  };
  return study.body || study.view_model ? solve(study) : reconstruct_freehand(study, noise, solve, progress);
}

Reconstruction evaluate(const Study& study, const Solid& solid, const Options& options,
                        const Progress& progress) {
  validate(study);
  if (needs_third_dimension(study))
    return in_two_dimensions(evaluate(in_three_dimensions(study), solid, options, progress));
  const std::vector<Noise> noise = assess_noise(study);
  if (!study.body && !study.view_model)
    return evaluate(with_likelier_view_model(study, noise, progress), solid, options, progress);
  const auto problem = std::make_shared<const Problem>(build_problem(
      study, noise, cell_size_for(study, noise, behavior_of(solid), options), behavior_of(solid)));
  progress.report("solving", 0);
  const std::unique_ptr<Fit> fit = start_fit(problem, materials_on(problem->domain->mesh(), solid));
  Reconstruction result = describe(study, {solid, fit.get(), nullptr, false});
  result.method = has_spatial_network(solid) ? Method::autoprogressive : Method::model_based;
  result.converged = true;
  return result;
}

}  // namespace palpate::inverse
