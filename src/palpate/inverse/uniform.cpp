#include "palpate/inverse/uniform.h"

#include <algorithm>
#include <cmath>

#include "palpate/inverse/behavior.h"
#include "palpate/inverse/law_search.h"
#include "palpate/inverse/mesh_diagnosis.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/mesh_scale.h"
#include "palpate/inverse/model_based.h"
#include "palpate/inverse/uncertainty.h"
#include "palpate/inverse/uniform_result.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"
#include "palpate/material/virtual_test.h"

namespace palpate::inverse {
namespace {

using material::Material;

/// In the log modulus: what the mesh adds to the posterior's spread, and what the form of a law that was
/// fitted at large strains adds for each unit of strain.
constexpr double mesh_bias = 0.005;
constexpr double bias_of_form = 0.04;

/// A convex network of one unit with the study's fibres, unless the material is a law that was asked for.
Material starting_law(const Study& study, const Material& given, Behavior behavior) {
  const bool is_network = material::network_of(*given.law).has_value();
  if (!is_network && (is_finite_strain(behavior) || study.fiber_families == 0)) return given;
  Material network = network_like(given, study, 1);
  if (is_network) {
    network.parameters[unit_weight::rate] = std::max(0.0, given.parameters[unit_weight::rate]);
    network.parameters[unit_weight::mix] = std::clamp(given.parameters[unit_weight::mix], 0.0, 1.0);
  }
  return network;
}

/// Whether one solve with split cells is cheap, and means anything: a nodal force suits only its own mesh.
bool can_show_mesh_error(const Study& study, const Problem& problem) {
  const fem::Mesh& mesh = problem.domain->mesh();
  return has_mesh(study) && mesh.cell_count() == study.body->mesh->cell_count() &&
         mesh.type != fem::CellType::hexahedron &&
         mesh.cell_count() <= (mesh.dimension() == 2 ? 6000 : 1500) &&
         std::ranges::all_of(study.acquisitions,
                             [](const Acquisition& own) { return own.nodal_force.values.empty(); });
}

std::vector<Reach> intervals_of(const LawFit& fit) {
  const auto log_modulus = [](const Material& material) {
    return std::log(material::youngs_modulus(material));
  };
  const Laws laws = fit.laws();
  const double form_bias =
      fit.fit().problem().domain->kinematics().finite_strain ? bias_of_form * laws.strain : 0;
  std::vector<Reach> intervals;
  for (std::size_t part = 0; part < laws.materials.size(); ++part) {
    const double width =
        interval_half_width * std::hypot(fit.deviation_of(part, log_modulus), mesh_bias, form_bias);
    intervals.push_back({std::exp(-width), std::exp(width)});
  }
  return intervals;
}

}  // namespace

Reconstruction reconstruct_uniform(const Study& study, const std::vector<Noise>& noise, const Model& model,
                                   double cell_size, const Progress& progress) {
  const auto problem =
      std::make_shared<const Problem>(build_problem(study, noise, cell_size, model.behavior));
  Material start = starting_law(study, model.material, model.behavior);
  std::vector<double> controls(problem->control_count);
  if (has_mesh(study)) {
    material::scale_stress(start, stiffness_for_forces(study, noise, start, cell_size));
  } else {
    const std::unique_ptr<Fit> pressed = start_fit(problem, {{start}});
    pressed->match_forces();
    material::scale_stress(start, std::exp(pressed->values()[0]));
    controls.assign(pressed->values().end() - std::ssize(controls), pressed->values().end());
  }
  Laws laws = same_in_each_part(study, problem->domain->mesh(), start);
  laws.strain = strain_reached(noise);
  std::optional<Study> split;
  std::optional<Problem> finer;
  if (can_show_mesh_error(study, *problem))
    finer = build_problem(split.emplace(with_split_cells(study)), noise, 0, model.behavior);
  const LawFit fit = search_laws(problem, finer ? &*finer : nullptr, laws, controls,
                                 std::isnan(study.body->poisson), progress);
  if (would_lock(study, fit.laws()))
    return reconstruct_uniform(with_split_cells(study), noise, model, cell_size, progress);

  Reconstruction result = describe_laws(study, fit.laws(), fit.fit(), intervals_of(fit));
  result.history = fit.history();
  result.converged = fit.has_settled();
  diagnose_specimen(fit.fit(), result);
  return result;
}

}  // namespace palpate::inverse
