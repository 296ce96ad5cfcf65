#include "palpate/inverse/describe.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "palpate/core/error.h"
#include "palpate/inverse/fitted_fields.h"
#include "palpate/inverse/law_maps.h"
#include "palpate/inverse/model.h"
#include "palpate/inverse/parts.h"
#include "palpate/inverse/regions.h"
#include "palpate/inverse/scale.h"
#include "palpate/inverse/tissues.h"
#include "palpate/material/parameters.h"
#include "palpate/material/virtual_test.h"

namespace palpate::inverse {
namespace {

/// Young's modulus of the solid at any point.
class ModulusOf {
 public:
  explicit ModulusOf(const Solid& solid)
      : solid_(solid), everywhere_(material::youngs_modulus(solid.material)) {}

  double operator()(const fem::Point& point) const {
    const double modulus = solid_.parameter_fields.empty()
                               ? everywhere_ * std::exp(solid_.log_stiffness(point))
                               : material::youngs_modulus(solid_.at(point));
    return modulus / std::exp(solid_.log_strain_scale(point));
  }

 private:
  const Solid& solid_;
  double everywhere_;
};

Uncertainty uncertainty_of(const Outcome& outcome, const Scale& scale) {
  const Fit& posterior = *outcome.posterior;
  Uncertainty uncertainty(posterior, scale.anchor);
  if (&posterior == outcome.fit) return uncertainty;
  const Solid other = solid_of(posterior.problem(), posterior.unknowns(), posterior.values());
  const ModulusOf own_modulus(outcome.solid);
  const ModulusOf other_modulus(other);
  std::vector<double> differences;
  double at_anchor = 0;
  for (const fem::Point& center : posterior.problem().domain->mesh().centers()) {
    const double share = scale.anchor.empty() ? 0 : scale.anchor[differences.size()];
    at_anchor += share * differences.emplace_back(std::log(own_modulus(center) / other_modulus(center)));
  }
  for (double& difference : differences) difference = (difference - at_anchor) / interval_half_width;
  uncertainty.widen(std::move(differences));
  return uncertainty;
}

/// A mask on a plane, repeated along the elevation of a grid that has one.
std::vector<bool> extended(const std::vector<bool>& mask, const MapGrid& grid) {
  const std::size_t row = grid.axes[0].size();
  const std::size_t layer = grid.points.size() / grid.axes.back().size();
  std::vector<bool> result(grid.points.size());
  for (std::size_t point = 0; point < result.size(); ++point)
    result[point] = mask[point / layer * row + point % row];
  return result;
}

/// The intervals follow the stiffness field alone, which is the modulus only if no other field changes that.
bool stiffness_is_modulus(const Solid& solid) {
  return std::ranges::none_of(solid.parameter_fields, [&](const auto& entry) {
    return entry.first < solid.material.bulk_index() &&
           solid.material.law->parameters[entry.first].role == material::Parameter::Role::modulus;
  });
}

/// The unknown is r = shear modulus / bulk modulus, and Poisson's ratio is (3 - 2 r) / (6 + 2 r). The
/// interval also reaches round the posterior's own map, if that is another.
void add_poisson_interval(const Fit& posterior, const Uncertainty& uncertainty, const MapGrid& grid,
                          NamedArrays& maps) {
  const Unknowns& unknowns = posterior.unknowns();
  const std::size_t variable =
      std::ranges::find_if(unknowns.variables(), &Variable::reciprocal) - unknowns.variables().begin();
  const std::vector<double> deviations = uncertainty.of_field(variable);
  const std::vector<double>& estimates = maps.at("poisson").values;
  for (const double side : {-1.0, 1.0}) {
    maps[side < 0 ? "poisson_low" : "poisson_high"] = grid.map([&](std::size_t point) {
      const int cell = grid.cells[point];
      const double ratio = std::max(0.0, posterior.values()[unknowns.index(variable, cell)] -
                                             side * interval_half_width * deviations[cell]);
      return side * std::max(side * (3 - 2 * ratio) / (6 + 2 * ratio), side * estimates[point]);
    });
  }
}

}  // namespace

fem::Materials materials_on(const fem::Mesh& mesh, const Solid& solid) {
  fem::Materials materials{{solid.material}};
  for (const fem::Point& center : mesh.centers()) {
    if (!solid.parameter_fields.empty()) {
      const std::size_t first = materials.parameters.size();
      materials.parameters.insert(materials.parameters.end(), solid.material.parameters.begin(),
                                  solid.material.parameters.end());
      for (const auto& [parameter, field] : solid.parameter_fields)
        materials.parameters[first + parameter] = field(center);
    }
    materials.stiffness.push_back(std::exp(solid.log_stiffness(center)));
    if (!solid.log_strain_scale.levels.empty())
      materials.strain_scale.push_back(std::exp(solid.log_strain_scale(center)));
  }
  return materials;
}

Behavior behavior_of(const Solid& solid) {
  if (solid.material.prony_terms() > 0)
    return solid.finite_strain ? Behavior::hyperviscoelastic : Behavior::viscoelastic;
  return solid.finite_strain ? Behavior::hyperelastic : Behavior::linear;
}

Reconstruction describe(const Study& study, const Outcome& outcome) {
  const Problem& problem = outcome.fit->problem();
  const MapGrid grid(problem, study.answer_in_plane);
  const ModulusOf modulus_of(outcome.solid);
  Array modulus = grid.map([&](std::size_t point) { return modulus_of(grid.points[point]); });
  const Scale scale = outcome.rescale ? find_scale(study, problem, grid, modulus.values)
                                      : Scale{.relative = outcome.solid.relative};
  for (double& value : modulus.values) value *= scale.factor;

  Reconstruction result{
      .solid = outcome.solid, .axes = grid.axes, .fits = acquisition_fits(*outcome.fit, scale.factor)};
  result.behavior = behavior_of(outcome.solid);
  result.solid.relative = scale.relative;
  result.solid.scale_stress(scale.factor);
  const std::string name = scale.relative ? "relative_modulus" : "youngs_modulus";
  std::optional<Uncertainty> uncertainty;
  if (outcome.posterior != nullptr && stiffness_is_modulus(outcome.solid)) {
    uncertainty.emplace(uncertainty_of(outcome, scale));
    for (const double side : {-1.0, 1.0}) {
      result.maps[name + (side < 0 ? "_low" : "_high")] = grid.map([&](std::size_t point) {
        return modulus.values[point] *
               std::exp(side * interval_half_width * uncertainty->of_cell(grid.cells[point]));
      });
    }
  }
  // A map that is only extended in elevation has its regions measured in the plane that was seen.
  const std::optional<MapGrid> plane = is_one_plane(problem) ? std::optional(MapGrid(problem)) : std::nullopt;
  const Array section =
      plane ? plane->map([&](std::size_t point) { return scale.factor * modulus_of(plane->points[point]); })
            : modulus;
  result.regions = summarize_regions(study, plane ? *plane : grid, section.values,
                                     uncertainty ? &*uncertainty : nullptr, problem.domain->cell_count());
  if (plane) {
    for (RegionSummary& region : result.regions) region.mask = extended(region.mask, grid);
    result.warnings.emplace_back(
        "One plane was measured, so the map is taken not to change in elevation. The background holds up "
        "well, but a lesion that is round in 3-D may be off by a quarter.");
  }
  result.maps[name] = std::move(modulus);
  if (study.body && std::isnan(study.body->poisson)) {
    result.maps["poisson"] = grid.map(
        [&](std::size_t point) { return material::poissons_ratio(outcome.solid.at(grid.points[point])); });
    if (uncertainty) add_poisson_interval(*outcome.posterior, *uncertainty, grid, result.maps);
  }
  add_strain_and_stress(*outcome.fit, grid, scale.factor, result.maps);
  if (scale.relative) {
    result.maps.erase("stress");
    for (AcquisitionFit& fit : result.fits) std::ranges::fill(fit.force, missing);
  } else if (problem.has_force() && std::abs(std::log(scale.factor)) > 0.1) {
    result.warnings.push_back(
        fmt::format("The regions of known modulus set the scale. The forces alone would give {:.2f} times "
                    "these moduli; check the load cell, the thickness and the known values.",
                    1 / scale.factor));
  }
  result.choices = {{"Cell size (mm)", problem.cell_size}, {"Cells", problem.domain->cell_count()}};
  add_law_maps(study, *outcome.fit, grid, result);
  add_tissues(*outcome.fit, outcome.posterior, grid, outcome.tissue_of_cell, result);
  if (uncertainty)
    result.choices.emplace_back("Numbers that the data determine",
                                std::round(outcome.posterior->prior().determined()));
  return result;
}

}  // namespace palpate::inverse
