#include "palpate/inverse/law_parts.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/model.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"
#include "palpate/material/virtual_test.h"

namespace palpate::inverse {

using material::Material;

Laws same_in_each_part(const Study& study, const fem::Mesh& mesh, const Material& law) {
  std::vector<int> parts(mesh.cell_count());
  const int regions = study.law_per_region ? static_cast<int>(study.regions.size()) : 0;
  for (int cell = 0; cell < mesh.cell_count(); ++cell) {
    for (int region = 0; region < regions; ++region)
      parts[cell] = study.regions[region].shape.contains(mesh.center(cell)) ? region + 1 : parts[cell];
  }
  for (int region = 0; region < regions; ++region) {
    if (std::ranges::count(parts, region + 1) == 0)
      throw InputError("region '{}' has no cell of its own, so it can have no law",
                       study.regions[region].name);
  }
  const int first = std::ranges::min(parts);
  for (int& part : parts) part -= first;
  return {std::vector(regions + 1 - first, law), std::move(parts)};
}

Material network_like(const Material& other, const Study& study, int units) {
  Material network = material::neural_solid({.units = units, .fiber_families = study.fiber_families}, 1, 0.3);
  material::scale_stress(network, material::shear_modulus(other) / material::shear_modulus(network));
  // Until the data say otherwise, a fibre resists shortening as it does stretching.
  for (const material::Fiber& fiber : network.law->fibers) network.parameters[fiber.angle + 4] = 1;
  network.parameters.pop_back();
  network.parameters.insert(network.parameters.end(), other.parameters.begin() + other.bulk_index(),
                            other.parameters.end());
  return network;
}

bool would_lock(const Study& study, const Laws& laws) {
  return std::isnan(study.body->poisson) && std::ranges::any_of(laws.materials, [&](const Material& law) {
           return would_lock(*study.body, material::poissons_ratio(law, 0));
         });
}

Unknowns unknowns_of(const Problem& problem, const Laws& laws, const std::vector<std::size_t>& parameters) {
  const std::vector<double> changes = material::typical_changes(laws.materials[0], laws.strain);
  std::vector<Variable> variables(parameters.size());
  std::ranges::transform(parameters, variables.begin(), [&](std::size_t parameter) {
    return Variable{.parameter = static_cast<int>(parameter),
                    .logarithmic = false,
                    .unit = changes[parameter],
                    .part_of_cell = laws.part_of_cell,
                    .is_field = false};
  });
  return {problem, laws.on_cells(), std::move(variables)};
}

Solid solid_of(const Problem& problem, const Laws& laws) {
  std::vector<std::size_t> differing;
  const std::vector<double>& first = laws.materials[0].parameters;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const auto differs = [&](const Material& law) { return law.parameters[index] != first[index]; };
    if (std::ranges::any_of(laws.materials, differs)) differing.push_back(index);
  }
  const Unknowns unknowns = unknowns_of(problem, laws, differing);
  return solid_of(problem, unknowns, unknowns.start());
}

}  // namespace palpate::inverse
