#pragma once

#include "palpate/core/json.h"
#include "palpate/inverse/reconstruction.h"

namespace palpate::report {

/// Virtual tests of each law of a uniform body at finite strain; otherwise an empty list.
Json law_curves(const inverse::Study& study, const inverse::Reconstruction& result);

}  // namespace palpate::report
