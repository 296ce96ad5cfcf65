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

double length_on(const Study& study, const std::vector<double>& cell_sizes, const Progress& progress) {
  try {
    return description_length(*fit_modulus(study, assess_noise(study), cell_sizes, progress));
  } catch (const ConvergenceError&) {
    return std::numeric_limits<double>::infinity();
  }
}

}  // namespace

std::vector<double> description_lengths(const std::vector<Study>& readings, double cell_size,
                                        const Progress& progress) {
  const double coarse = cell_size_for_trials(readings[0], cell_size);
  std::vector<double> lengths(readings.size());
  parallel_for(readings.size(),
               [&](std::size_t index) { lengths[index] = length_on(readings[index], {coarse}, progress); });
  return lengths;
}

std::string better_reading(const Study& study, const Fit& fit, const Progress& progress) {
  const std::vector<Reading> readings = readings_of(study);
  std::vector<Study> changed(readings.size(), study);
  for (std::size_t index = 0; index < readings.size(); ++index) readings[index].change(changed[index]);
  const double cell_size = fit.problem().cell_size;
  const std::vector<double> lengths = description_lengths(changed, cell_size, progress);
  const auto best = std::ranges::min_element(lengths) - lengths.begin();
  if (!(lengths[best] < lengths[0] - decisive_length)) return "";
  // A coarse 3-D mesh errs as much as a wrong contact does, so the fit's own mesh has the last word.
  if (fit.problem().lines.size() == 3) {
    const auto own_length = [&](const Study& reading) {
      return length_on(reading, cell_sizes_down_to(reading, cell_size), progress);
    };
    const double as_written =
        fit.unknowns().variables().size() == 1 ? description_length(fit) : own_length(study);
    if (!(own_length(changed[best]) < as_written - decisive_length)) return "";
  }
  return readings[best].advice;
}

}  // namespace palpate::inverse
