#include "palpate/jobs/train.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "palpate/core/error.h"
#include "palpate/core/version.h"
#include "palpate/io/model_file.h"
#include "palpate/jobs/tensile_options.h"
#include "palpate/jobs/train_inputs.h"
#include "palpate/jobs/yield_method.h"
#include "palpate/report/train_page.h"
#include "palpate/report/train_tables.h"
#include "palpate/tensile/yield_assessment.h"

namespace palpate::jobs {
namespace {

using tensile::FeatureSet;
using tensile::Learner;

std::vector<Option> options() {
  using enum Option::Kind;
  std::vector<Option> own = {
      {.name = "paths",
       .kind = paths,
       .help = "Files or folders of tests, or output folders of tensile.",
       .required = true,
       .positional = true},
      {.name = "labels",
       .kind = path,
       .help = "Table of specimen, yield_strain and optionally donor, such as picks.csv.",
       .required = true},
      out_option(),
      {"rater", text, "Learn from this rater's own picks in picks.csv, in place of the adjudicated ones."},
      {"test", paths, "A separate test set, which is scored and never learned from."},
      {"test_labels", path, "Labels of the test set, if they are not in --labels."},
      {"learners",
       texts,
       "Learners to compare; all by default. adapted corrects the built-in model, and suits few labels.",
       "",
       {"bagged-trees", "xgboost", "adapted"}},
      {"adapt_from", path, "A model.json for adapted to start from, in place of the built-in model."},
      {"windows", numbers,
       "Label windows to compare, as strain on aorta; by default 0.01,0.02,0.03,0.04,0.08."},
      {"preset",
       text,
       "chung2024: only the paper's features, and its windows in absolute strain.",
       "",
       {"chung2024"}},
      {"folds", integer, "Folds of the cross-validation.", "10"},
      {"group_by",
       text,
       "What stays together in a fold. A specimen of unknown donor stands alone.",
       "donor",
       {"donor", "specimen"}},
      {"smallest_leaf", integer, "Fewest rows in a leaf of a bagged tree; more gives a smaller model.", "1"},
      {"seed", integer, "The same seed and inputs give the same model.", "1"},
      {"description", text, "What the model was trained on, in words, for reports that use it."},
      {"save_features", flag, "Also write features.csv: each point's features, class and score."},
  };
  for (Option& option : tensile_input_options()) own.push_back(std::move(option));
  return own;
}

/// Fills in the lists that were not given, so that run.json records them.
void resolve_lists(Settings& settings) {
  if (!settings.given("windows"))
    settings = settings.with({{"windows", {"0.01", "0.02", "0.03", "0.04", "0.08"}}});
  if (settings.given("learners")) return;
  std::vector<std::string> learners = {"bagged-trees", "xgboost"};
  if (!settings.given("preset") || settings.given("adapt_from")) learners.emplace_back("adapted");
  settings = settings.with({{"learners", learners}});
}

tensile::TrainingSettings training_settings(const Settings& settings) {
  tensile::TrainingSettings made{
      .features = settings.given("preset") ? FeatureSet::chung2024 : FeatureSet::scale_free,
      .windows = settings.numbers("windows"),
      .folds = static_cast<std::size_t>(settings.integer("folds")),
      .by_donor = settings.text("group_by") == "donor",
      .smallest_leaf = static_cast<std::size_t>(settings.integer("smallest_leaf")),
      .seed = static_cast<std::uint64_t>(settings.integer("seed"))};
  for (const Learner learner : {Learner::bagged_trees, Learner::xgboost, Learner::adapted}) {
    if (std::ranges::count(settings.texts("learners"), learner_name(learner)) > 0)
      made.learners.push_back(learner);
  }
  if (made.folds < 2) throw InputError("--folds must be at least 2");
  if (made.smallest_leaf < 1) throw InputError("--smallest-leaf must be at least 1");
  for (const double window : made.windows) {
    if (window <= 0 || window > 0.25)
      throw InputError("--windows are strains above 0 and up to 0.25, such as 0.02, not {}", window);
  }
  return made;
}

std::optional<tensile::YieldModel> base_model(Run& run, const tensile::TrainingSettings& settings) {
  const bool adapts = std::ranges::count(settings.learners, Learner::adapted) > 0;
  if (!run.settings.given("adapt_from"))
    return adapts ? std::optional(io::built_in_model(settings.features)) : std::nullopt;
  if (!adapts) throw InputError("--adapt-from needs adapted among the --learners");
  auto [file, model] = ModelFile(run.settings.path("adapt_from"), run.inputs);
  run.settings = run.settings.with({{"adapt_from", {file}}});
  if (model.features != settings.features) {
    throw InputError("{}: it was trained {} --preset chung2024, and must be adapted in the same way",
                     file.string(), model.features == FeatureSet::chung2024 ? "with" : "without");
  }
  return std::move(model);
}

/// Curves that the base model learned from cannot be held out, and would make it look nearly perfect.
void refuse_seen(const Run& run, const tensile::YieldModel& base, const LabelledSet& set) {
  for (std::size_t i = 0; i < set.curves.size(); ++i) {
    if (!base.files_seen.contains(set.checksums[i])) continue;
    throw InputError(
        "{}: it has already learned from '{}'; label only new curves, or leave out --adapt-from to train on "
        "all",
        run.settings.text("adapt_from"), set.curves[i].specimen);
  }
}

std::string description(const Run& run, std::size_t curves, const tensile::YieldModel* base) {
  if (run.settings.given("description")) return run.settings.text("description");
  const std::string own =
      fmt::format("{} curves labelled in {}", curves, run.settings.path("labels").filename().string());
  return base ? fmt::format("{}, then on {}", base->description, own) : own;
}

/// For model.json.
Json training_record(const Run& run, const LabelledSet& set, const tensile::Training& training) {
  const tensile::Accuracy& accuracy = training.kept().accuracy;
  Json specimens = Json::array();
  for (std::size_t i = 0; i < set.curves.size(); ++i) {
    const tensile::LabelledCurve& curve = set.curves[i];
    specimens.push_back({{"specimen", curve.specimen},
                         {"donor", curve.donor},
                         {"yield_strain", curve.label},
                         {"sha256", set.checksums[i]}});
  }
  const bool has_base = run.settings.given("adapt_from");
  return {
      {"palpate", version()},
      {"learner", learner_name(training.kept().learner)},
      {"seed", run.settings.integer("seed")},
      {"curves", set.curves.size()},
      {"labels_sha256", run.inputs.checksum(run.settings.path("labels"))},
      {"adapt_from_sha256", has_base ? Json(run.inputs.checksum(run.settings.path("adapt_from"))) : Json()},
      {"cross_validation",
       {{"folds", std::ranges::max(training.folds) + 1},
        {"hit_rate", accuracy.hit_rate},
        {"mean_strain_error", accuracy.mean_strain_error},
        {"median_stress_error", accuracy.median_stress_error}}},
      {"specimens", std::move(specimens)}};
}

void print_summary(Run& run, const tensile::Training& training, std::span<const tensile::Assessment> sets) {
  run.console.print(fmt::format("Kept: {}, window {} (of {} compared)", learner_name(training.kept().learner),
                                training.model.window, training.candidates.size()));
  for (const tensile::Assessment& set : sets) {
    const tensile::Accuracy accuracy = accuracy_of(set.curves, set.methods.front().picks);
    run.console.print(fmt::format(
        "{}, {} curves: hit rate {:.0f}%, mean strain error {:.1f}%, median stress error {:.1f}%",
        &set == sets.data() ? "Cross-validation" : "Test set", set.curves.size(), 100 * accuracy.hit_rate,
        100 * accuracy.mean_strain_error, 100 * accuracy.median_stress_error));
  }
  run.console.print(fmt::format("Model: {}", (run.output().path() / "model.json").string()));
  run.console.print(fmt::format("Report: {}", (run.output().path() / "report.html").string()));
}

void save(Run& run, const TrainingInputs& inputs, const tensile::Training& training,
          std::span<const tensile::Assessment> sets) {
  io::OutputFolder& output = run.output();
  output.write("model.json", io::model_text(training.model, training_record(run, inputs.training, training)));
  const std::vector<io::Table> tables = {report::candidates_table(training), report::scores_table(sets),
                                         report::predictions_table(sets, training)};
  for (const io::Table& table : tables) output.write(table.name + ".csv", io::csv_text(table));
  output.write("report.html", report::train_page(training, sets, tables, inputs.warnings));
  if (run.settings.flag("save_features")) {
    output.write("features.csv",
                 io::csv_text(report::features_table(inputs.training.curves, training.model)));
  }
}

int train(Run& run) {
  resolve_lists(run.settings);
  tensile::TrainingSettings settings = training_settings(run.settings);
  const std::optional<tensile::YieldModel> base = base_model(run, settings);
  if (base) settings.base = &*base;
  const TrainingInputs inputs = load_training_inputs(run, settings.features);
  const std::span<const tensile::LabelledCurve> curves = inputs.training.curves;
  const Progress& progress = run.console.progress;
  if (base) {
    refuse_seen(run, *base, inputs.training);
    refuse_seen(run, *base, inputs.test);
  }
  // Locks the folder now, not after minutes of work.
  run.output();
  run.finish_stage("load");

  tensile::Training training = cross_validate(curves, settings, progress);
  run.finish_stage("cross_validate");
  const Learner kept = training.kept().learner;
  training.model.forest = fit_forest(examples_of(curves, training.model.window), kept, settings, progress);
  training.model.description = description(run, curves.size(), uses_base(kept) ? settings.base : nullptr);
  if (uses_base(kept)) training.model.files_seen = base->files_seen;
  training.model.files_seen.insert(inputs.training.checksums.begin(), inputs.training.checksums.end());
  run.finish_stage("fit");
  std::vector<tensile::Assessment> sets = {assess_training(curves, training)};
  if (!inputs.test.curves.empty())
    sets.push_back(assess_test(inputs.test.curves, curves, training, settings, progress));
  run.finish_stage("assess");

  save(run, inputs, training, sets);
  print_summary(run, training, sets);
  return inputs.failures ? 1 : 0;
}

}  // namespace

Job train_job() {
  return {.name = "train",
          .summary = "Train and cross-validate a yield model on your own picks.",
          .example = "palpate train results --labels results/picks.csv --out model",
          .options = options(),
          .work = train};
}

}  // namespace palpate::jobs
