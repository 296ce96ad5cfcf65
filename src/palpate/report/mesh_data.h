#pragma once

#include "palpate/core/json.h"
#include "palpate/inverse/study.h"

namespace palpate::report {

/// The mesh of a study, with each acquisition's grips and loads, as web/imaging_mesh.js reads them. It draws
/// even a study that cannot be solved.
Json mesh_data(const inverse::Study& study);

}  // namespace palpate::report
