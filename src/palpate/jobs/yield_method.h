#pragma once

#include <vector>

#include "palpate/io/inputs.h"
#include "palpate/jobs/options.h"
#include "palpate/tensile/analysis.h"
#include "palpate/tensile/yield_model.h"

namespace palpate::jobs {

/// The options that say how the yield point is chosen.
std::vector<Option> yield_method_options();

/// The pick of a model that ships with the program.
tensile::YieldMethod built_in_method(tensile::FeatureSet features = tensile::FeatureSet::scale_free);

/// From a model.json, or from the folder that holds one.
struct ModelFile {
  ModelFile(const io::Path& given, io::Inputs& inputs);

  io::Path path;
  tensile::YieldModel model;
};

/// Puts the values of those options into `analysis`.
void set_yield_method(tensile::AnalysisSettings& analysis, const Settings& settings, io::Inputs& inputs);

}  // namespace palpate::jobs
