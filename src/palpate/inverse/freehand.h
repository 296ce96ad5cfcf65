#pragma once

#include <functional>
#include <vector>

#include "palpate/core/progress.h"
#include "palpate/inverse/noise.h"
#include "palpate/inverse/reconstruction.h"

// Studies without a body, which do not say whether the tissue can bulge out of the image plane.
namespace palpate::inverse {

/// The study with the `view_model` that explains its data better.
Study with_likelier_view_model(const Study& study, const std::vector<Noise>& noise, const Progress& progress);

/// Reconstructs under that model. If the other explains the data nearly as well, the intervals span both.
Reconstruction reconstruct_freehand(const Study& study, const std::vector<Noise>& noise,
                                    const std::function<Reconstruction(const Study&)>& solve,
                                    const Progress& progress);

}  // namespace palpate::inverse
