#include "palpate/inverse/law_unknowns.h"

#include <algorithm>
#include <cmath>

#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"
#include "palpate/material/stability.h"

namespace palpate::inverse {
namespace {

using material::Material;
using Role = material::Parameter::Role;

// In changes that matter.
constexpr double prior_width = 3;
constexpr double longest_stride = 2;
/// Shear over bulk modulus, for Poisson's ratios from 0.4999 to -0.5.
constexpr material::Unknown compliance_bounds = {2e-4, 6, 0.3};
/// The finer mesh has errors of its own, of the same sign.
constexpr double most_correction = 1.5;
constexpr std::size_t weights_of_family = 4;

double compliance_of(const Material& material) {
  return material::shear_modulus(material) / material.bulk_modulus();
}

/// Of a network that may be concave: 2 if it is stable to four times this distortion, 1 if up to it, and else
/// 0. Other laws are taken as they come.
int stability_of(const Material& material, double distortion) {
  const std::optional<material::Network> network = material::network_of(*material.law);
  if (!network || network->convex) return 2;
  const std::vector<material::Instability> found = material::find_instabilities(material, distortion);
  return found.empty() ? 2 : std::ranges::none_of(found, &material::Instability::within_data) ? 1 : 0;
}

}  // namespace

LawUnknowns::LawUnknowns(const Problem& problem, Laws start, std::span<const double> controls)
    : laws_(std::move(start)) {
  for (const Material& material : laws_.materials) {
    const std::vector<material::Parameter> parameters = material::describe_parameters(material);
    const std::vector<double> changes = material::typical_changes(material, laws_.strain);
    for (const std::size_t index : laws_.free) {
      const material::Parameter& parameter = parameters[index];
      material::Unknown& bounds =
          bounds_.emplace_back(material::Unknown{parameter.lower, parameter.upper, changes[index]});
      if (parameter.role == Role::bulk) bounds = compliance_bounds;
      if (parameter.role == Role::prony_fraction)
        bounds.upper = 0.97 / static_cast<double>(material.prony_terms());
      if (parameter.role == Role::prony_time) bounds.lower = changes[index] / 100;
      if (!laws_.may_soften && parameter.name.starts_with("rate")) bounds.lower = 0;
      const double value =
          parameter.role == Role::bulk ? compliance_of(material) : material.parameters[index];
      start_.push_back(std::clamp(value, bounds.lower, bounds.upper));
    }
  }
  start_.push_back(laws_.correction);
  bounds_.push_back({0, most_correction, 1});
  start_.insert(start_.end(), controls.begin(), controls.end());
  bounds_.resize(start_.size(), {-HUGE_VAL, HUGE_VAL, laws_.strain * problem.cell_size, true});
}

Material LawUnknowns::material_at(std::span<const double> values, std::size_t part) const {
  Material material = laws_.materials[part];
  double compliance = compliance_of(material);
  const double* value = &values[part * per_part()];
  for (const std::size_t index : laws_.free)
    (index == material.bulk_index() ? compliance : material.parameters[index]) = *value++;
  if (const std::vector<material::Fiber>& fibers = material.law->fibers; laws_.alike_families)
    std::copy_n(&material.parameters[fibers[0].angle + 1], weights_of_family,
                &material.parameters[fibers[1].angle + 1]);
  material.parameters[material.bulk_index()] = material::shear_modulus(material) / compliance;
  return material;
}

Laws LawUnknowns::laws_at(std::span<const double> values) const {
  Laws laws = laws_;
  laws.correction = values[correction()];
  for (std::size_t part = 0; part < laws.materials.size(); ++part)
    laws.materials[part] = material_at(values, part);
  return laws;
}

Unknowns LawUnknowns::of_fit(const Problem& problem) const {
  const Material& first = laws_.materials[0];
  std::vector<std::size_t> varied = laws_.free;
  if (std::isfinite(first.bulk_modulus()) && std::ranges::count(varied, first.bulk_index()) == 0)
    varied.push_back(first.bulk_index());
  for (std::size_t weight = 1; laws_.alike_families && weight <= weights_of_family; ++weight)
    varied.push_back(first.law->fibers[1].angle + weight);
  return unknowns_of(problem, laws_, varied);
}

std::vector<double> LawUnknowns::fit_values(std::span<const double> values, const Unknowns& unknowns) const {
  std::vector<double> result(unknowns.first_control());
  for (std::size_t part = 0; part < laws_.materials.size(); ++part) {
    const Material material = material_at(values, part);
    for (std::size_t v = 0; v < unknowns.variables().size(); ++v) {
      const Variable& variable = unknowns.variables()[v];
      result[unknowns.first(v) + part] = variable.unknown(material.parameters[variable.parameter]);
    }
  }
  result.insert(result.end(), values.begin() + first_control(), values.end());
  return result;
}

double LawUnknowns::prior_cost(std::span<const double> values) const {
  double cost = 0;
  for (std::size_t k = 0; k < first_control(); ++k)
    cost += std::pow((values[k] - start_[k]) / (prior_width * bounds_[k].scale), 2);
  return cost;
}

void LawUnknowns::add_prior(std::span<const double> values, material::NormalEquations& equations) const {
  for (std::size_t k = 0; k < first_control(); ++k) {
    const double precision = std::pow(prior_width * bounds_[k].scale, -2);
    equations.gradient[k] += precision * (values[k] - start_[k]);
    equations.matrix[k * equations.size() + k] += precision;
  }
}

bool LawUnknowns::admit(std::span<const double> from, std::vector<double>& to) const {
  double longest = 1;
  for (std::size_t k = 0; k < correction(); ++k)
    longest = std::max(longest, std::abs(to[k] - from[k]) / (longest_stride * bounds_[k].scale));
  for (std::size_t k = 0; longest > 1 && k < to.size(); ++k) to[k] = std::lerp(from[k], to[k], 1 / longest);
  for (std::size_t part = 0; part < laws_.materials.size(); ++part) {
    if (stability_of(material_at(to, part), laws_.distortion) <
        stability_of(material_at(from, part), laws_.distortion))
      return false;
  }
  return true;
}

}  // namespace palpate::inverse
