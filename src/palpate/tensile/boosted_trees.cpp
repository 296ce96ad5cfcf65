#include "palpate/tensile/boosted_trees.h"

#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "palpate/core/error.h"

namespace palpate::tensile {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) throw Error("XGBoost failed: {}", XGBGetLastError());
}

/// Rows far from any positive one say much the same as their neighbours: one stands for `stride` of them.
std::pair<Examples, std::vector<float>> thinned(const Examples& examples) {
  constexpr std::size_t stride = 4;
  constexpr std::size_t near = 8;
  Examples kept{.features = {.columns = examples.features.columns}};
  std::vector<float> weights;
  const std::span<const float> positive = examples.positive;
  for (std::size_t i = 0; i < positive.size(); ++i) {
    const std::size_t first = i - std::min(i, near);
    const bool close =
        std::ranges::max(positive.subspan(first, std::min(i + near + 1, positive.size()) - first)) > 0;
    if (!close && i % stride != 0) continue;
    const std::span<const float> row = examples.features.row(i);
    kept.features.values.insert(kept.features.values.end(), row.begin(), row.end());
    kept.positive.push_back(positive[i]);
    weights.push_back(close ? 1 : stride);
  }
  return {std::move(kept), std::move(weights)};
}

Handle training_matrix(const Examples& all, const Forest& start) {
  const auto [examples, weights] = thinned(all);
  const FeatureTable& features = examples.features;
  DMatrixHandle created = nullptr;
  check(XGDMatrixCreateFromMat_omp(features.values.data(), features.rows(), features.columns, NAN, &created,
                                   1));
  Handle matrix(created, XGDMatrixFree);
  check(XGDMatrixSetFloatInfo(created, "label", examples.positive.data(), features.rows()));
  check(XGDMatrixSetFloatInfo(created, "weight", weights.data(), features.rows()));
  check(XGDMatrixSetFloatInfo(created, "base_margin", start.sums(features).data(), features.rows()));
  return matrix;
}

/// The log-odds of a row being positive, as a tree of one leaf.
Forest prior(const Examples& examples) {
  const auto positives = static_cast<double>(std::ranges::count(examples.positive, 1.0F));
  const double negatives = static_cast<double>(examples.positive.size()) - positives;
  Forest forest{.logistic = true, .trees = {Tree()}};
  forest.trees[0].add_leaf(static_cast<float>(std::log((positives + 1) / (negatives + 1))));
  return forest;
}

/// Reads XGBoost's JSON model, in which a leaf has no children and keeps its score as its split condition.
void append_trees(BoosterHandle booster, std::size_t features, Forest& forest) {
  bst_ulong length = 0;
  const char* text = nullptr;
  check(XGBoosterSaveModelToBuffer(booster, R"({"format": "json"})", &length, &text));
  const nlohmann::json model = nlohmann::json::parse(text, text + length);
  std::vector<double> gains(features);
  for (const nlohmann::json& stored : model.at("learner").at("gradient_booster").at("model").at("trees")) {
    Tree& tree = forest.trees.emplace_back();
    std::vector<int> queue = {0};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const auto field = [&, node = queue[next]](const char* name) { return stored.at(name).at(node); };
      if (field("left_children") < 0) {
        tree.add_leaf(field("split_conditions"));
        continue;
      }
      const int feature = field("split_indices");
      tree.add_split(feature, field("split_conditions"));
      gains[feature] += field("loss_changes").get<double>();
      queue.push_back(field("left_children"));
      queue.push_back(field("right_children"));
    }
  }
  forest.set_importance(std::move(gains));
}

}  // namespace

Forest grow_boosted_trees(const Examples& examples, const BoostingSettings& settings, const Forest* base,
                          const Progress& progress) {
  Forest forest = base ? *base : prior(examples);
  const Handle matrix = training_matrix(examples, forest);
  DMatrixHandle data = matrix.get();
  BoosterHandle created = nullptr;
  check(XGBoosterCreate(&data, 1, &created));
  const Handle booster(created, XGBoosterFree);
  const auto set = [&](const char* name, const auto& value) {
    check(XGBoosterSetParam(created, name, fmt::format("{}", value).c_str()));
  };
  set("objective", forest.logistic ? "binary:logistic" : "reg:squarederror");
  set("tree_method", "hist");
  // With few rows the time goes into the bins, most of them empty. A correction does need them all.
  if (base == nullptr) set("max_bin", std::clamp<std::size_t>(examples.positive.size() / 128, 32, 256));
  set("nthread", 1);
  set("verbosity", 0);
  set("seed", settings.seed % (1U << 31));
  set("max_depth", settings.depth);
  set("eta", settings.learning_rate);
  set("colsample_bytree", 0.5);
  set("lambda", 5);
  // Where a model is sure and wrong the loss has almost no curvature: allow splits there, but bound the step.
  set("min_child_weight", base ? 0 : 2);
  set("max_delta_step", 3);
  for (int round = 0; round < settings.trees; ++round) {
    progress.report("training", static_cast<double>(round) / settings.trees);
    check(XGBoosterUpdateOneIter(created, round, data));
  }
  append_trees(created, examples.features.columns, forest);
  return forest;
}

}  // namespace palpate::tensile
