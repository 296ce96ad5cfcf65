#include "palpate/inverse/mapping.h"

#include "palpate/core/error.h"
#include "palpate/inverse/autoprogressive.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/describe.h"
#include "palpate/inverse/diagnosis.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/mesh_scale.h"
#include "palpate/inverse/model_based.h"
#include "palpate/inverse/tissue_finish.h"
#include "palpate/material/neural.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

/// The model gains a second Prony term if the forces call for one.
std::unique_ptr<Fit> fit_fully(const Study& study, const std::vector<Noise>& noise, Model& model,
                               std::span<const double> cell_sizes, const Options& options,
                               const Progress& progress) {
  std::unique_ptr<Fit> fit = fit_model(study, noise, model, cell_sizes, progress);
  if (has_memory(model.behavior) && !options.start) {
    if (const auto terms = find_two_relaxations(fit->problem(), fit->forward().prediction());
        !terms.empty()) {
      model = choose_model(study, noise, model.behavior, options, terms);
      fit = fit_model(study, noise, model, cell_sizes, progress);
    }
  }
  return material::network_of(*fit->unknowns().material().law) ? finish_by_tissue(*fit, progress)
                                                               : std::move(fit);
}

bool cells_have_locked(const Study& study, const Reconstruction& result) {
  const auto poisson = result.maps.find("poisson");
  return poisson != result.maps.end() &&
         would_lock(*study.body, signal::quantile(signal::finite_values(poisson->second.values), 0.9));
}

/// The model-based fit gives only the width of the intervals.
Reconstruction describe_networks(const Study& study, const TrainedNetworks& networks, const Fit& posterior) {
  const std::unique_ptr<Fit> fit =
      start_fit(posterior.shared_problem(), materials_on(posterior.problem().domain->mesh(), networks.solid));
  Reconstruction result = describe(study, {networks.solid, fit.get(), &posterior});
  result.method = Method::autoprogressive;
  result.history = networks.history;
  result.converged = networks.converged;
  return result;
}

}  // namespace

Reconstruction map_material(const Study& study, const std::vector<Noise>& noise, Model model,
                            std::span<const double> cell_sizes, const Options& options,
                            const Progress& progress) {
  if (has_mesh(study)) model.stiffness = stiffness_for_forces(study, noise, model.material, cell_sizes[0]);
  std::unique_ptr<Fit> fit;
  try {
    fit = fit_fully(study, noise, model, cell_sizes, options, progress);
  } catch (const ConvergenceError& error) {
    if (options.law.empty()) throw;
    throw ConvergenceError(
        "the assumed law {} could not be fitted, most likely because some tissue does not follow it; leave "
        "out --law, so that each tissue's law is learned. In the last solve {}",
        options.law, error.what());
  }
  const Solid solid = solid_of(fit->problem(), fit->unknowns(), fit->values());
  Reconstruction result = describe(study, {solid, fit.get(), fit.get()});
  if (cells_have_locked(study, result)) return reconstruct(with_split_cells(study), options, progress);
  result.history = fit->history();
  result.converged = fit->has_settled();
  const auto first_doubt = std::ssize(result.warnings);
  diagnose(study, *fit, result, progress);
  if (!result.rejection.empty() || options.method != Method::autoprogressive) return result;

  Reconstruction learned =
      describe_networks(study, train_networks(study, noise, model, cell_sizes, options, progress), *fit);
  learned.warnings.insert(learned.warnings.end(), result.warnings.begin() + first_doubt,
                          result.warnings.end());
  return learned;
}

}  // namespace palpate::inverse
