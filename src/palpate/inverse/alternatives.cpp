#include "palpate/inverse/alternatives.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/inverse/model_based.h"
#include "palpate/inverse/resolution.h"

namespace palpate::inverse {
namespace {

struct Reading {
  std::string advice;
  std::function<void(Study&)> change;
};

Contact other(Contact contact) { return contact == Contact::bonded ? Contact::sliding : Contact::bonded; }
const char* name_of(Contact contact) { return contact == Contact::bonded ? "bonded" : "sliding"; }

void negate(Study& study, std::size_t component) {
  for (Acquisition& acquisition : study.acquisitions) {
    std::vector<double>& values = acquisition.displacements.values.values;
    for (std::size_t i = component; i < values.size(); i += acquisition.displacements.components())
      values[i] = -values[i];
  }
}

std::vector<Reading> readings_of(const Study& study) {
  std::vector<Reading> readings = {{"", [](Study&) {}}};
  const std::vector<double>& values = study.acquisitions[0].displacements.values.values;
  const std::size_t components = study.acquisitions[0].displacements.components();
  bool has_lateral = false;
  for (std::size_t i = 0; i < values.size(); i += components) has_lateral |= std::isfinite(values[i]);
  if (has_lateral) {
    readings.push_back(
        {"the lateral or the axial displacements have the wrong sign: lateral is positive towards larger x, "
         "and axial away from the probe",
         [](Study& changed) { negate(changed, 0); }});
  }
  if (!study.body || study.body->mesh) return readings;

  const Acquisition& first = study.acquisitions[0];
  readings.push_back({fmt::format("the displacements are in the other frame: try relative_to = \"{}\"",
                                  first.relative_to_probe ? "lab" : "probe"),
                      [](Study& changed) {
                        for (Acquisition& acquisition : changed.acquisitions)
                          acquisition.relative_to_probe ^= true;
                      }});
  readings.push_back(
      {fmt::format("the base is held otherwise: try base = \"{}\"", name_of(other(study.body->base))),
       [](Study& changed) { changed.body->base = other(changed.body->base); }});
  readings.push_back(
      {fmt::format("the probe grips otherwise: try contact = \"{}\"", name_of(other(first.probe->contact))),
       [](Study& changed) {
         for (Acquisition& acquisition : changed.acquisitions)
           acquisition.probe->contact = other(acquisition.probe->contact);
       }});
  if (study.body->dimension() == 2) {
    const bool stress = study.body->model == material::StressState::plane_stress;
    readings.push_back({fmt::format("the body deforms otherwise out of its plane: try model = \"plane-{}\"",
                                    stress ? "strain" : "stress"),
                        [stress](Study& changed) {
                          changed.body->model = stress ? material::StressState::plane_strain
                                                       : material::StressState::plane_stress;
                        }});
  }
  return readings;
}

/// Roughly minus the log evidence: the cost of describing the residuals, and that of the map.
double description_length(const Fit& fit) {
  const Problem& problem = fit.problem();
  const auto cells = static_cast<double>(std::ranges::count(problem.seen, true));
  double length = fit.prior().determined();
  for (const double rough : roughness(problem.links, fit.by_cell(fit.values())))
    length += 2 * std::sqrt(rough);
  for (const Step& step : problem.steps) {
    for (int component = 0; component < problem.domain->dimension(); ++component) {
      const Misfit::Residual& residual = fit.misfit().residual(step.setup, component);
      if (residual.count > 0) length += std::min(cells, residual.count) * std::log(residual.effective);
    }
  }
  return length;
}

}  // namespace

std::vector<double> description_lengths(const std::vector<Study>& readings, double cell_size,
                                        const Progress& progress) {
  const std::vector<double> coarsest = {cell_size_for_trials(readings[0], cell_size)};
  std::vector<double> lengths(readings.size(), std::numeric_limits<double>::infinity());
  parallel_for(readings.size(), [&](std::size_t index) {
    const Study& study = readings[index];
    try {
      lengths[index] = description_length(*fit_modulus(study, assess_noise(study), coarsest, progress));
    } catch (const ConvergenceError&) {  // NOLINT(bugprone-empty-catch): such a reading explains nothing.
    }
  });
  return lengths;
}

std::string better_reading(const Study& study, double cell_size, const Progress& progress) {
  const std::vector<Reading> readings = readings_of(study);
  std::vector<Study> changed(readings.size(), study);
  for (std::size_t index = 0; index < readings.size(); ++index) readings[index].change(changed[index]);
  const std::vector<double> lengths = description_lengths(changed, cell_size, progress);
  const auto best = std::ranges::min_element(lengths);
  return *best < lengths[0] - decisive_length ? readings[best - lengths.begin()].advice : "";
}

}  // namespace palpate::inverse
