#pragma once

#include <vector>

#include "palpate/inverse/solid.h"
#include "palpate/inverse/unknowns.h"

namespace palpate::inverse {

/// One law for each part of a body. All are of one form.
struct Laws {
  std::vector<material::Material> materials;
  std::vector<int> part_of_cell;
  /// The parameters to find. Unless the bulk modulus is among them, it keeps its ratio to the shear modulus.
  std::vector<std::size_t> free;
  /// The strain reached, which says how large a change of each parameter matters.
  double strain = 0.1;
  /// I1 - 3 in the body's more strained cells. A concave network is kept stable to four times this.
  double distortion = 0;
  /// If so, a network's second family of fibres takes all weights but its angle from the first.
  bool alike_families = false;
  /// If not, a network that need not be convex still has no negative rate.
  bool may_soften = true;
  /// How much of the mesh's error the predictions take on.
  double correction = 0;

  fem::Materials on_cells() const { return {.kinds = materials, .kind_of_cell = part_of_cell}; }
};

/// The same law in every part: the cells outside every region, if there are any, then each region that is to
/// have its own. A later region covers an earlier one.
Laws same_in_each_part(const Study& study, const fem::Mesh& mesh, const material::Material& law);

/// A convex network with the study's fibres, and with another material's shear modulus, bulk modulus and
/// memory.
material::Material network_like(const material::Material& other, const Study& study, int units);

/// Whether a Poisson's ratio that was learned is too high for the study's cells.
bool would_lock(const Study& study, const Laws& laws);

/// One variable for each of these parameters, with an unknown in each part.
Unknowns unknowns_of(const Problem& problem, const Laws& laws, const std::vector<std::size_t>& parameters);

Solid solid_of(const Problem& problem, const Laws& laws);

}  // namespace palpate::inverse
