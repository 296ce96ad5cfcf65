#pragma once

#include "palpate/inverse/fit.h"

namespace palpate::inverse {

/// Adds warnings, or a rejection, for what a fit on a mesh or of one law leaves unexplained.
void diagnose_specimen(const Fit& fit, Reconstruction& result);

}  // namespace palpate::inverse
