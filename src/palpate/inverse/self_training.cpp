#include "palpate/inverse/self_training.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "palpate/core/error.h"
#include "palpate/inverse/training_pairs.h"

namespace palpate::inverse {
namespace {

// A cell's springs against its own stiffness. Weak ones average the noise over several cells; firm ones
// impose it.
constexpr double least_firmness = 0.15;
constexpr double most_firmness = 1.5;
constexpr double imposing_firmness = 1e4;
/// Between those, the springs trust a cell's stress to this share.
constexpr double stress_error = 0.04;

// The pairs follow a change of the scales, so only a share of it shows between them: least where it differs
// from one cell to the next, which is what the prior must judge.
constexpr double share_of_typical_change = 0.3;
constexpr double share_of_finest_change = 0.003;

constexpr int matches_per_pass = 10;

double mean_size(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::abs(value);
  return sum / static_cast<double>(values.size());
}

/// Shortens a step as a whole. Clipping would upset the balance between its fields and its loads.
void keep_within_strides(const Unknowns& unknowns, std::vector<double>& direction) {
  double excess = 1;
  for (std::size_t v = 0; v < unknowns.variables().size(); ++v) {
    for (std::size_t i = unknowns.first(v); i < unknowns.first(v + 1); ++i)
      excess = std::max(excess, std::abs(direction[i]) / unknowns.variables()[v].stride);
  }
  for (double& entry : direction) entry /= excess;
}

}  // namespace

SelfTraining::SelfTraining(std::shared_ptr<const Problem> problem, Model model, std::vector<double> values)
    : problem_(std::move(problem)),
      model_(std::move(model)),
      unknowns_(model_.on(*problem_)),
      values_(std::move(values)),
      solves_(*problem_),
      slopes_(solves_, unknowns_),
      misfit_(*problem_),
      prior_(*problem_, unknowns_) {
  solve(values_);
  solves_.accept();
}

void SelfTraining::solve(std::span<const double> values) {
  fem::Materials materials = unknowns_.materials(values);
  materials.kinds = {model_.material};
  solves_.solve(std::move(materials), values.subspan(unknowns_.first_control()));
}

void SelfTraining::retie(double least, double most) {
  misfit_.reweigh(solves_.tied_prediction(), solves_.force_displacements(), prior_.determined());
  solves_.tie(misfit_, solves_.materials(),
              std::clamp(solves_.firmness_for(misfit_, stress_error), least, most));
  solve(values_);
  solves_.accept();
}

std::vector<double> SelfTraining::gradient() const {
  std::vector<double> slopes = slopes_.gradient();
  for (std::size_t index = 0; index < problem_->steps.size(); ++index) {
    const Step& step = problem_->steps[index];
    for (const TwoSolves::Handle& handle : solves_.handles(index)) {
      const std::size_t load = unknowns_.first_control() + step.first_control + handle.control;
      const std::size_t gauge = problem_->first_gauge(step) + handle.gauge;
      slopes[load] += misfit_.weight()[gauge] * (values_[load] - misfit_.target()[gauge]);
    }
  }
  return slopes;
}

void SelfTraining::center_prior() {
  prior_.center(values_);
  std::vector<double> slopes = gradient();
  prior_.add_gradient(values_, slopes);
  for (std::size_t v = 0; v < unknowns_.variables().size(); ++v) {
    const Variable& variable = unknowns_.variables()[v];
    for (std::size_t i = unknowns_.first(v); i < unknowns_.first(v + 1); ++i) {
      if (slopes[i] > 0 ? values_[i] <= variable.lower : values_[i] >= variable.upper)
        prior_.pin(i, values_[i]);
    }
  }
  // Without a measured force, a softer body under a lighter load would always match its stresses better.
  if (problem_->has_force()) return;
  const auto largest = std::ranges::max_element(values_.begin() + unknowns_.first_control(), values_.end(),
                                                {}, [](double load) { return std::abs(load); });
  prior_.pin(largest - values_.begin(), *largest);
}

double SelfTraining::match_stresses() {
  const double start = cost() + prior_.cost(values_);
  const std::vector<double> old_slopes = gradient();
  std::vector<double> slopes = old_slopes;
  prior_.add_gradient(values_, slopes);
  std::vector<double> direction =
      memory_.direction(std::move(slopes), [&](auto vector) { return curvature_->solve(vector); });
  keep_within_strides(unknowns_, direction);
  for (int cuts = 0; cuts < 5; ++cuts) {
    const double length = std::pow(3, -cuts);
    std::vector<double> trial = unknowns_.moved(values_, direction, length);
    try {
      solve(trial);
    } catch (const ConvergenceError&) {
      continue;
    }
    if (!(cost() + prior_.cost(trial) <= start)) continue;
    std::vector<double> step = std::exchange(values_, std::move(trial));
    std::ranges::transform(values_, step, step.begin(), std::minus<>());
    solves_.accept();
    slopes_.update();
    std::vector<double> change = gradient();
    std::ranges::transform(change, old_slopes, change.begin(), std::minus<>());
    memory_.remember(std::move(step), std::move(change));
    return 0;
  }
  memory_.forget();
  solve(values_);
  return mean_size(std::span(direction).first(unknowns_.first_control()));
}

Iteration SelfTraining::pass() {
  if (curvature_) {
    // Where the law's shape varies, the spatial network gives the material network its weights.
    if (model_.variables.size() == 1) TrainingPairs(solves_, 0, false).train({}, model_.material);
    prior_.center(values_);
    curvature_->factorize(slopes_, misfit_.weight(), share_of_finest_change);
    prior_.learn(values_, curvature_->variances());
  }
  const double old_unit = solves_.energy_unit(problem_->steps.size() - 1);
  retie(least_firmness, most_firmness);
  memory_.scale(old_unit / solves_.energy_unit(problem_->steps.size() - 1));
  slopes_.update();
  center_prior();
  if (!curvature_) curvature_.emplace(*problem_, unknowns_, prior_);
  curvature_->factorize(slopes_, misfit_.weight(), share_of_typical_change);
  memory_.set_known_curvature([this](std::span<const double> step) {
    std::vector<double> product(step.size());
    prior_.add_product(step, product);
    return product;
  });
  const std::vector<double> old_values = values_;
  double untaken = 0;
  for (int count = 0; count < matches_per_pass && untaken == 0; ++count) untaken = match_stresses();
  Iteration progress = progress_since(old_values);
  progress.change += untaken;
  return progress;
}

Iteration SelfTraining::plain_pass() {
  retie(imposing_firmness, imposing_firmness);
  TrainingPairs(solves_, 0, false).train({}, model_.material);
  solve(values_);
  const std::vector<double> old_values = values_;
  const std::vector<double> factors = stiffening_by_pairs(solves_);
  for (std::size_t cell = 0; cell < factors.size(); ++cell)
    values_[cell] += std::log(std::clamp(factors[cell], 0.5, 2.0));
  solve(values_);
  return progress_since(old_values);
}

Iteration SelfTraining::progress_since(std::span<const double> old_values) const {
  std::vector<double> changes(unknowns_.first_control());
  for (std::size_t i = 0; i < changes.size(); ++i) changes[i] = values_[i] - old_values[i];
  return {misfit_.mean_absolute_residual(solves_.force_prediction()), mean_size(changes)};
}

double SelfTraining::misfit_limit() const {
  double sum = 0;
  double count = 0;
  for (const Step& step : problem_->steps) {
    double frames = 0;
    for (const Frame& frame : step.frames) frames += frame.amplitude * frame.amplitude;
    for (int component = 0; component < problem_->domain->dimension(); ++component) {
      const double measured = misfit_.residual(step.setup, component).count;
      if (measured > 0) sum += measured * problem_->setup_of(step).noise.rough[component] / std::sqrt(frames);
      count += measured;
    }
  }
  return std::sqrt(2 / std::numbers::pi) * sum / count;
}

}  // namespace palpate::inverse
