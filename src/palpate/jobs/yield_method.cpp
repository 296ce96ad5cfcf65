#include "palpate/jobs/yield_method.h"

#include <memory>

#include "palpate/core/error.h"
#include "palpate/io/model_file.h"

namespace palpate::jobs {
namespace {

using tensile::FeatureSet;

tensile::YieldMethod learned_method(std::shared_ptr<const tensile::YieldModel> model, std::string source) {
  return {.definition = fmt::format(
              "the end of the main steep stretch, found by an ensemble of decision trees ({}) trained on {}",
              source, model->description),
          .choose = [model = std::move(model), source = std::move(source)](const tensile::Curve& curve,
                                                                           const tensile::RulePicks&) {
            tensile::LearnedPick pick = pick_yield(*model, curve);
            return tensile::YieldChoice{pick.strain,        pick.low, pick.high,
                                        pick.second_strain, source,   std::move(pick.review_reason)};
          }};
}

}  // namespace

std::vector<Option> yield_method_options() {
  using enum Option::Kind;
  std::vector<std::string> methods = {"learned"};
  for (const tensile::Rule& rule : tensile::rules()) methods.emplace_back(rule.name);
  return grouped(
      "Yield point",
      {{"yield_method", text, "What chooses the yield point; every rule's pick is reported beside it.",
        "learned", methods},
       {"model", path, "A model.json from `palpate train`, in place of the built-in model."},
       {"preset", text, "Use the stress, windows and features of Chung et al. (2024).", "", {"chung2024"}},
       {"offset", number, "The strain by which the offset rule shifts its line.", "0.002"}});
}

tensile::YieldMethod built_in_method(FeatureSet features) {
  // The built-in models live as long as the program, so nothing owns them.
  return learned_method({std::shared_ptr<void>(), &io::built_in_model(features)},
                        features == FeatureSet::chung2024 ? "built-in chung2024 model" : "built-in model");
}

ModelFile::ModelFile(const io::Path& given, io::Inputs& inputs)
    : path(std::filesystem::is_directory(given) ? given / "model.json" : given) {
  const std::string bytes = inputs.read(path);
  model = within(path.string(), [&] { return io::read_model(bytes); });
}

void set_yield_method(tensile::AnalysisSettings& analysis, const Settings& settings, io::Inputs& inputs) {
  analysis.rules.offset = settings.positive("offset");
  FeatureSet features = settings.given("preset") ? FeatureSet::chung2024 : FeatureSet::scale_free;
  const std::string method = settings.text("yield_method");
  if (settings.given("model")) {
    if (method != "learned")
      throw InputError("--model and --yield-method {} both choose the yield point; give one", method);
    ModelFile file(settings.path("model"), inputs);
    auto model = std::make_shared<const tensile::YieldModel>(std::move(file.model));
    if (settings.given("preset") && model->features != features) {
      throw InputError("{}: was not trained with --preset chung2024; leave out --preset or --model",
                       file.path.string());
    }
    features = model->features;
    analysis.yield_method =
        learned_method(std::move(model), "model " + inputs.checksum(file.path).substr(0, 8));
  } else if (method == "learned") {
    analysis.yield_method = built_in_method(features);
  }
  for (const tensile::Rule& rule : tensile::rules()) {
    if (rule.name == method) analysis.yield_method = rule_method(rule);
  }
  if (features == FeatureSet::chung2024) {
    analysis.curve.cauchy = true;
    analysis.rules.average_window = 0.03;
  }
}

}  // namespace palpate::jobs
