#include "palpate/inverse/tissues.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "palpate/core/error.h"
#include "palpate/inverse/law_maps.h"
#include "palpate/inverse/law_naming.h"
#include "palpate/inverse/model.h"
#include "palpate/inverse/segmentation.h"
#include "palpate/material/measured_test.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"
#include "palpate/material/stability.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

constexpr std::size_t most_named = 3;
constexpr std::size_t sampled_deformations = 30;
/// What the mesh adds to the error of a tissue's mean of any unknown.
constexpr double mesh_bias = 0.02;
constexpr double mix_error_per_stiffening = 2;

/// The logarithms of moduli across the strains and times that most points saw.
std::vector<std::vector<double>> features_of(const Reconstruction& result, std::size_t points) {
  std::vector<std::vector<double>> features;
  const auto add = [&](const Array& maps, std::size_t level) {
    std::vector<double>& feature = features.emplace_back(points);
    for (std::size_t point = 0; point < points; ++point)
      feature[point] = std::log(maps.values[level * points + point]);
  };
  add(result.maps.at(result.solid.relative ? "relative_modulus" : "youngs_modulus"), 0);
  if (const auto ratio = result.maps.find("nonlinearity"); ratio != result.maps.end()) {
    add(ratio->second, 0);
    std::ranges::transform(features[0], features[1], features[1].begin(), std::plus<>());
  }
  for (std::size_t level = result.curves.times.size() / 2; level > 0 && level < result.curves.times.size();
       level *= 2) {
    add(result.curves.relaxation_modulus, level);
  }
  return features;
}

Segments given_segments(const MapGrid& grid, std::span<const int> tissue_of_cell) {
  Segments segments{.cores = std::vector<std::vector<int>>(std::ranges::max(tissue_of_cell) + 1)};
  for (int point = 0; point < grid.points.size(); ++point) {
    const int label =
        segments.labels.emplace_back(grid.cells[point] < 0 ? -1 : tissue_of_cell[grid.cells[point]]);
    if (label >= 0) segments.cores[label].push_back(point);
  }
  if (std::ranges::any_of(segments.cores, &std::vector<int>::empty))
    throw InputError(
        "a region that is to have its own law, or the rest of the body, has no measurements in it");
  return segments;
}

/// The median of each property over the points.
material::Material typical_material(const Solid& solid, const MapGrid& grid, const std::vector<int>& points) {
  const auto median_of = [&](const auto& value) {
    std::vector<double> values;
    for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / 500)
      values.push_back(value(grid.points[points[i]]));
    return signal::median(values);
  };
  material::Material material = solid.material;
  for (const auto& [parameter, field] : solid.parameter_fields)
    material.parameters[parameter] = median_of(field);
  material::scale_stress(material, std::exp(median_of([&](const fem::Point& point) {
                           return solid.log_stiffness(point) - solid.log_strain_scale(point);
                         })));
  return material;
}

void add_deformations(const Fit& fit, const MapGrid& grid, const std::vector<int>& core, Evidence& evidence) {
  const Problem& problem = fit.problem();
  const std::size_t entries =
      static_cast<std::size_t>(problem.domain->dimension()) * problem.domain->dimension();
  std::vector<std::size_t> steps;
  for (std::size_t step = 0; step < problem.steps.size(); ++step) {
    if (std::abs(problem.steps[step].amplitude) > 0.05) steps.push_back(step);
  }
  evidence.gradients.resize(sampled_deformations * entries);
  for (std::size_t i = 0; i < sampled_deformations; ++i) {
    const int cell = grid.cells[core[(2 * i + 1) * core.size() / (2 * sampled_deformations)]];
    problem.domain->mean_gradient(cell, fit.forward().state(steps[i % steps.size()]).displacement,
                                  &evidence.gradients[i * entries]);
  }
}

/// The covariance of the tissue's means of the fit's variables.
void add_uncertainty(const Fit& fit, bool is_posterior, const MapGrid& grid, const std::vector<int>& core,
                     const Tissue& tissue, Evidence& evidence) {
  const Unknowns& unknowns = fit.unknowns();
  const std::size_t count = unknowns.variables().size();
  evidence.nudge = 1e-5;
  evidence.covariance.assign(count * count, 0);
  std::vector<std::vector<double>> means(count, std::vector<double>(unknowns.size()));
  for (std::size_t v = 0; v < count; ++v) {
    const Variable& variable = unknowns.variables()[v];
    material::Material& nudged = evidence.nudged.emplace_back(tissue.material);
    if (variable.parameter == Variable::stiffness) {
      material::scale_stress(nudged, std::exp(evidence.nudge));
    } else {
      nudged.parameters[variable.parameter] +=
          evidence.nudge * variable.slope(nudged.parameters[variable.parameter]);
    }
    for (const int point : core)
      means[v][unknowns.index(v, grid.cells[point])] += 1 / static_cast<double>(core.size());
    evidence.covariance[v * count + v] = mesh_bias * mesh_bias;
  }
  for (std::size_t v = 0; is_posterior && v < count; ++v) {
    const std::vector<double> covariance = fit.covariance_with(means[v]);
    for (std::size_t w = 0; w < count; ++w)
      evidence.covariance[v * count + w] +=
          std::inner_product(covariance.begin(), covariance.end(), means[w].begin(), 0.0);
  }
}

/// At the rim of a tissue that stiffens, the mesh's error grows with the load, and the fit trades it against
/// `mix`. This widens the covariance along that trade, by an error of `mix` that goes with the logarithm of
/// the stiffening.
void allow_for_rims(const Unknowns& unknowns, const Tissue& tissue, double distortion, Evidence& evidence) {
  const std::vector<Variable>& variables = unknowns.variables();
  const std::size_t count = variables.size();
  const std::size_t mix =
      std::ranges::find(variables, unit_weight::mix, &Variable::parameter) - variables.begin();
  if (mix == count || !variables[mix].is_field) return;
  const double stiffening = std::min(1.0, tissue.material.parameters[unit_weight::rate] * distortion);
  const std::vector<double> trade(&evidence.covariance[mix * count],
                                  &evidence.covariance[mix * count] + count);
  const double size = mix_error_per_stiffening * stiffening / variables[mix].unit / trade[mix];
  for (std::size_t i = 0; i < count * count; ++i)
    evidence.covariance[i] += size * size * trade[i / count] * trade[i % count];
}

}  // namespace

void add_tissues(const Fit& fit, const Fit* posterior, const MapGrid& grid,
                 std::span<const int> tissue_of_cell, Reconstruction& result) {
  const Segments segments = tissue_of_cell.empty() ? segment(grid, features_of(result, grid.points.size()))
                                                   : given_segments(grid, tissue_of_cell);
  result.maps["tissue"] = {
      grid.shape(), {segments.labels.begin(), segments.labels.end()}, Array::Storage::int32};
  const auto labelled =
      static_cast<double>(std::ranges::count_if(segments.labels, [](int label) { return label >= 0; }));
  const std::vector<Experience> experience =
      result.solid.finite_strain ? find_experience(fit) : std::vector<Experience>();
  const double share_seen = tissue_of_cell.empty() ? 0.5 : share_seen_by_one_law;
  for (const std::vector<int>& core : segments.cores) {
    Tissue tissue{
        .material = typical_material(result.solid, grid, core),
        .share = static_cast<double>(std::ranges::count(segments.labels, result.tissues.size())) / labelled,
        .duration = duration_of(fit.problem()),
        .relaxation_is_known = fit.problem().has_force()};
    if (!experience.empty()) {
      for (const bool tension : {false, true}) {
        std::vector<double> strains;
        strains.reserve(core.size());
        for (const int point : core) strains.push_back(experience[grid.cells[point]].strain(tension));
        (tension ? tissue.tension : tissue.compression) =
            signal::quantile(strains, tension ? share_seen : 1 - share_seen);
      }
      const double reached = std::max(material::distortion(material::Mode::uniaxial, tissue.compression),
                                      material::distortion(material::Mode::uniaxial, tissue.tension));
      tissue.stable = std::ranges::none_of(material::find_instabilities(tissue.material, reached),
                                           &material::Instability::within_data);
      Evidence evidence{fit.problem().domain->kinematics()};
      add_deformations(fit, grid, core, evidence);
      add_uncertainty(posterior != nullptr ? *posterior : fit, posterior != nullptr, grid, core, tissue,
                      evidence);
      if (material::network_of(*tissue.material.law) &&
          tissue.tension - tissue.compression > least_strain_to_name) {
        allow_for_rims((posterior != nullptr ? *posterior : fit).unknowns(), tissue, reached, evidence);
        tissue.laws = name_laws(tissue, evidence);
      }
      for (; tissue.laws.size() > most_named; tissue.laws.pop_back()) ++tissue.unnamed_laws;
    }
    result.tissues.push_back(std::move(tissue));
  }
}

}  // namespace palpate::inverse
