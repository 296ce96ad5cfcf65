#pragma once

#include <span>
#include <vector>

#include "palpate/inverse/model.h"

namespace palpate::inverse {

/// Maps a material that varies in space, by the method that the options name, on each of the cell sizes in
/// turn. The result may carry a rejection.
Reconstruction map_material(const Study& study, const std::vector<Noise>& noise, Model model,
                            std::span<const double> cell_sizes, const Options& options,
                            const Progress& progress);

}  // namespace palpate::inverse
