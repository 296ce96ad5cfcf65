#pragma once

#include "palpate/inverse/study.h"

namespace palpate::inverse {

/// Throws InputError for cells that are inverted or disconnected, grips that leave the body free, or data
/// that lie off the mesh.
void validate_mesh(const Study& study);

}  // namespace palpate::inverse
