#pragma once

#include <memory>

#include "palpate/inverse/law_fit.h"

namespace palpate::inverse {

/// Fits laws from a start whose stiffness is roughly right, on ever more of the steps. Fibres are tried from
/// several angles. A network gains units, and the freedom to be concave, only while the data ask for them.
/// `finer`, which may be null, is the problem with each cell split, and shows the mesh's error.
LawFit search_laws(const std::shared_ptr<const Problem>& problem, const Problem* finer, const Laws& start,
                   std::vector<double> controls, bool learns_poisson, const Progress& progress);

}  // namespace palpate::inverse
