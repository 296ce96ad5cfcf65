#pragma once

#include <vector>

#include "palpate/inverse/fit.h"
#include "palpate/inverse/law_parts.h"

namespace palpate::inverse {

/// The ends of an interval, as factors on a part's modulus.
struct Reach {
  double low;
  double high;
};

/// The maps, tissues and findings of one law for each part. `fit` has solved the body with those laws, and
/// `intervals` has an entry for each.
Reconstruction describe_laws(const Study& study, const Laws& laws, const Fit& fit,
                             const std::vector<Reach>& intervals);

}  // namespace palpate::inverse
