#include "palpate/tensile/yield_training.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <map>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/core/random.h"
#include "palpate/tensile/bagged_trees.h"
#include "palpate/tensile/boosted_trees.h"

namespace palpate::tensile {
namespace {

constexpr std::size_t fewest_curves = 5;

/// Donors go largest first, and otherwise at random, to the fold with the fewest curves.
std::vector<std::size_t> deal_folds(std::span<const LabelledCurve> curves, const TrainingSettings& settings) {
  std::map<std::pair<bool, std::string>, std::vector<std::size_t>> by_donor;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const bool known = settings.by_donor && !curves[i].donor.empty();
    by_donor[{known, known ? curves[i].donor : curves[i].specimen}].push_back(i);
  }
  if (by_donor.size() < 2) {
    throw InputError(
        "all the labelled curves are from one donor, so none can be held out; label another "
        "donor's curves, or give --group-by specimen");
  }
  std::vector<std::vector<std::size_t>> donors;
  donors.reserve(by_donor.size());
  for (auto& [donor, members] : by_donor) donors.push_back(std::move(members));
  Random(settings.seed).shuffle(donors);
  std::ranges::stable_sort(donors, std::greater(), &std::vector<std::size_t>::size);
  std::vector<std::size_t> sizes(std::min(settings.folds, donors.size()));
  std::vector<std::size_t> folds(curves.size());
  for (const std::vector<std::size_t>& members : donors) {
    const auto smallest = std::ranges::min_element(sizes);
    *smallest += members.size();
    for (const std::size_t member : members) folds[member] = smallest - sizes.begin();
  }
  return folds;
}

void append(const LabelledCurve& curve, double window, Examples& examples) {
  const FeatureTable& table = curve.features.table;
  examples.features.columns = table.columns;
  examples.features.values.insert(examples.features.values.end(), table.values.begin(), table.values.end());
  for (const bool positive : in_window(curve.features, curve.label, window)) {
    examples.positive.push_back(positive ? 1 : 0);
  }
}

std::vector<Candidate> list_candidates(std::size_t curves, const TrainingSettings& settings) {
  std::vector<Candidate> candidates;
  const auto add = [&](Learner learner, double window) {
    candidates.push_back({learner, window, std::vector<ScoreReading>(curves), Picks(curves)});
  };
  if (std::ranges::count(settings.learners, Learner::adapted) > 0)
    add(Learner::unchanged, settings.base->window);
  for (const Learner learner : settings.learners) {
    for (const double window : settings.windows) add(learner, window);
  }
  return candidates;
}

void hold_out(std::span<const LabelledCurve> curves, std::span<const std::size_t> folds, std::size_t fold,
              const TrainingSettings& settings, const Progress& progress, Candidate& candidate) {
  Examples examples;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    if (folds[i] != fold) append(curves[i], candidate.window, examples);
  }
  const Forest forest = fit_forest(examples, candidate.learner, settings, progress);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    if (folds[i] != fold) continue;
    const std::vector<double> scores = forest.scores(curves[i].features.table);
    candidate.readings[i] = read_scores(curves[i].curve, curves[i].features, scores, settings.features);
    candidate.held_out[i] = {candidate.readings[i].strain, rows_right(curves[i], scores, candidate.window)};
  }
}

/// Conformal calibration: the margin that would have held 90% of the held-out labels, and a new one.
double interval_margin(std::span<const LabelledCurve> curves, std::span<const ScoreReading> readings) {
  std::vector<double> outside;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const double label = curves[i].label;
    outside.push_back(std::max(readings[i].low - label, label - readings[i].high) / curves[i].curve.span);
  }
  std::ranges::sort(outside);
  const auto rank = static_cast<std::size_t>(std::ceil(0.9 * static_cast<double>(outside.size() + 1)));
  return outside[std::min(rank, outside.size()) - 1];
}

std::vector<TraitRange> familiar_after(std::span<const LabelledCurve> curves, Learner learner,
                                       const TrainingSettings& settings) {
  std::vector<std::vector<double>> traits;
  for (const LabelledCurve& curve : curves) traits.push_back(measure_traits(curve.curve, settings.features));
  std::vector<TraitRange> ranges = familiar_ranges(traits);
  if (!uses_base(learner)) return ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const TraitRange& known = settings.base->familiar[i];
    ranges[i] = {std::min(ranges[i].low, known.low), std::max(ranges[i].high, known.high)};
  }
  return ranges;
}

}  // namespace

std::string_view learner_name(Learner learner) {
  constexpr std::array<std::string_view, 4> names = {"bagged-trees", "xgboost", "adapted", "unchanged"};
  return names[static_cast<std::size_t>(learner)];
}

Examples examples_of(std::span<const LabelledCurve> curves, double window) {
  Examples examples;
  for (const LabelledCurve& curve : curves) append(curve, window, examples);
  return examples;
}

Forest fit_forest(const Examples& examples, Learner learner, const TrainingSettings& settings,
                  const Progress& progress) {
  if (learner == Learner::unchanged) return settings.base->forest;
  if (learner == Learner::bagged_trees) {
    return grow_bagged_trees(examples, {.smallest_leaf = settings.smallest_leaf, .seed = settings.seed});
  }
  if (learner == Learner::xgboost)
    return grow_boosted_trees(examples, {.seed = settings.seed}, nullptr, progress);
  const BoostingSettings shallow{.trees = 40, .depth = 3, .learning_rate = 0.25, .seed = settings.seed};
  return grow_boosted_trees(examples, shallow, &settings.base->forest, progress);
}

Training cross_validate(std::span<const LabelledCurve> curves, const TrainingSettings& settings,
                        const Progress& progress) {
  if (curves.size() < fewest_curves) {
    throw InputError(
        "only {} curves have a usable label; training needs at least {}, and about 20 to be of use",
        curves.size(), fewest_curves);
  }
  Training training{.candidates = list_candidates(curves.size(), settings),
                    .folds = deal_folds(curves, settings)};
  const std::size_t folds = std::ranges::max(training.folds) + 1;
  const std::size_t fits = folds * training.candidates.size();
  std::atomic<int> done = 0;
  const Progress overall([&](std::string_view, double) {
    progress.report("cross-validating", done / static_cast<double>(fits));
  });
  parallel_for(fits, [&](std::size_t fit) {
    overall.report({}, 0);
    hold_out(curves, training.folds, fit % folds, settings, overall, training.candidates[fit / folds]);
    ++done;
  });

  for (Candidate& candidate : training.candidates)
    candidate.accuracy = accuracy_of(curves, candidate.held_out);
  const auto best = std::ranges::min_element(training.candidates, {}, [](const Candidate& candidate) {
    return candidate.accuracy.mean_strain_error;
  });
  training.best = best - training.candidates.begin();
  training.model = {.features = settings.features,
                    .window = best->window,
                    .interval_margin = interval_margin(curves, best->readings),
                    .familiar = familiar_after(curves, best->learner, settings)};
  return training;
}

}  // namespace palpate::tensile
