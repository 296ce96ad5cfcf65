#pragma once

#include <vector>

#include "palpate/inverse/model.h"

namespace palpate::inverse {

/// One law for the whole body, or for each region and the rest. The model gives the behaviour and the start.
Reconstruction reconstruct_uniform(const Study& study, const std::vector<Noise>& noise, const Model& model,
                                   double cell_size, const Progress& progress);

}  // namespace palpate::inverse
