#pragma once

#include <vector>

#include "palpate/inverse/noise.h"

namespace palpate::inverse {

/// The factor on a material that best matches the loads of a study on a mesh, or else its grips' forces, in a
/// linear model; 1 without either.
double stiffness_for_forces(const Study& study, const std::vector<Noise>& noise,
                            const material::Material& material, double cell_size);

}  // namespace palpate::inverse
