#include "palpate/inverse/misfit.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/parallel.h"
#include "palpate/inverse/mesh_error.h"

namespace palpate::inverse {
namespace {

/// In standard deviations: beyond the first a residual's weight falls as in Cauchy's distribution, beyond the
/// second frames disagree, and beyond the third a measurement is counted as an outlier.
constexpr double robust_limit = 2.5;
constexpr double dispute_limit = 3.5;
constexpr double outlier_limit = 4;

/// No mesh follows a body more closely than this share of its largest displacement.
constexpr double finest_accuracy = 2e-5;

/// The white noise that would disturb the means of consecutive groups as much, with values beyond `limit`
/// left out.
double deviation_of_groups(std::span<const double> values, std::span<const std::size_t> ends, double limit) {
  std::vector<double> sums;
  std::size_t next = 0;
  for (const std::size_t end : ends) {
    double sum = 0;
    double count = 0;
    for (; next < end; ++next) {
      if (std::abs(values[next]) > limit) continue;
      sum += values[next];
      count += 1;
    }
    if (count > 0) sums.push_back(sum / std::sqrt(count));
  }
  return robust_deviation(sums);
}

}  // namespace

Misfit::Misfit(const Problem& problem)
    : problem_(problem),
      target_(problem.observation_count),
      quality_(problem.observation_count),
      mesh_error_(problem.observation_count),
      weight_(problem.observation_count),
      disputed_(problem.steps.size()),
      residuals_(problem.setups.size(), std::vector<Residual>(problem.domain->dimension())) {
  for (std::size_t index = 0; index < problem.steps.size(); ++index) {
    const Step& step = problem.steps[index];
    for (std::size_t value = 0; value < problem.setup_of(step).sampling.size(); ++value) {
      if (pool(step, value, missing)) disputed_[index].push_back(value);
      measured_ += quality_[step.first_observation + value] > 0 ? 1 : 0;
    }
  }
}

bool Misfit::pool(const Step& step, std::size_t value, double prediction) {
  const Setup& setup = problem_.setup_of(step);
  const Displacements& data = setup.acquisition->displacements;
  const std::size_t component = value % data.components();
  if (setup.sampling.cell_of(value / data.components()) < 0) return false;

  struct Reading {
    double value;
    double amplitude;
  };
  thread_local std::vector<Reading> readings;  // Both times the reading's quality.
  readings.clear();
  for (const Frame& frame : step.frames) {
    const std::size_t at = frame.index * setup.sampling.size() + value;
    const double quality =
        data.variance.values.empty()
            ? 1
            : std::sqrt(setup.noise.typical_variance[component] / data.variance.values[at]);
    if (std::isfinite(data.values.values[at] * quality))
      readings.push_back({quality * data.values.values[at], quality * frame.amplitude});
  }
  for (bool disputed = false;; disputed = true) {
    double products = 0;
    double squares = 0;
    for (const Reading& reading : readings) {
      products += reading.amplitude * reading.value;
      squares += reading.amplitude * reading.amplitude;
    }
    if (squares == 0) return disputed;
    const double mean = target_[step.first_observation + value] = products / squares;
    quality_[step.first_observation + value] = std::sqrt(squares);
    const double limit = std::pow(dispute_limit * setup.noise.between_frames[component], 2);
    const auto disagrees = [&](const Reading& reading) {
      return std::pow(reading.value - reading.amplitude * mean, 2) >
             limit * (1 - reading.amplitude * reading.amplitude / squares);
    };
    if (readings.size() < 2 || std::ranges::none_of(readings, disagrees)) return disputed;
    if (std::isnan(prediction)) return true;
    readings.erase(std::ranges::max_element(readings, {}, [&](const Reading& reading) {
      return std::abs(reading.value - reading.amplitude * prediction);
    }));
  }
}

void Misfit::reweigh(const Forward& forward, double fitted) {
  std::vector<std::span<const double>> displacements(problem_.steps.size());
  for (std::size_t step = 0; step < displacements.size(); ++step)
    displacements[step] = forward.state(step).displacement;
  reweigh(forward.prediction(), displacements, fitted);
}

void Misfit::reweigh(std::span<const double> prediction,
                     const std::vector<std::span<const double>>& displacements, double fitted) {
  const int dimension = problem_.domain->dimension();
  for (std::size_t index = 0; index < problem_.steps.size(); ++index) {
    const Step& step = problem_.steps[index];
    const std::vector<double> errors = mesh_error(problem_, displacements[index]);
    const auto repeats = static_cast<double>(std::ranges::count(problem_.steps, step.setup, &Step::setup));
    for (int cell = 0; cell < errors.size(); ++cell) {
      // A cell's points share its error, at every step, so together they count as one.
      const std::span<const int> points = problem_.setup_of(step).sampling.points_in(cell);
      const double error = errors[cell] * std::sqrt(static_cast<double>(points.size()) * repeats);
      for (const int point : points)
        std::fill_n(&mesh_error_[step.first_observation + point * dimension], dimension, error);
    }
    for (const std::size_t value : disputed_[index])
      pool(step, value, prediction[step.first_observation + value]);
    for (std::size_t gauge = 0; gauge < step.force.size(); ++gauge) {
      if (std::isnan(step.force[gauge])) continue;
      target_[problem_.first_gauge(step) + gauge] = step.force[gauge];
      weight_[problem_.first_gauge(step) + gauge] = std::pow(step.force_deviation[gauge], -2);
    }
  }
  parallel_for(problem_.setups.size() * dimension, [&](int task) {
    reweigh_component(task / dimension, task % dimension, prediction, std::min(0.75, fitted / measured_));
  });
  // A law that misses the displacements cannot follow the forces to their noise either, except by false
  // tissue.
  for (const Step& step : problem_.steps) {
    const double excess =
        residuals_[step.setup].back().deviation / problem_.setup_of(step).noise.effective.back();
    if (!problem_.domain->kinematics().finite_strain || problem_.lines.empty() || !(excess > 1)) continue;
    for (std::size_t gauge = 0; gauge < step.force.size(); ++gauge)
      weight_[problem_.first_gauge(step) + gauge] /= std::pow(std::min(excess, 3.0), 4);
  }
}

void Misfit::reweigh_component(int setup_index, int component, std::span<const double> prediction,
                               double fitted_share) {
  const Setup& setup = problem_.setups[setup_index];
  const int dimension = problem_.domain->dimension();
  std::vector<std::size_t> observations;
  std::vector<double> residuals;
  std::vector<std::size_t> cell_ends;
  double largest = 0;
  for (const Step& step : problem_.steps) {
    for (int cell = 0; step.setup == setup_index && cell < problem_.domain->cell_count(); ++cell) {
      for (const int point : setup.sampling.points_in(cell)) {
        const std::size_t i = step.first_observation + point * dimension + component;
        if (quality_[i] == 0) continue;
        observations.push_back(i);
        residuals.push_back((prediction[i] - target_[i]) * quality_[i]);
        largest = std::max(largest, std::abs(prediction[i]));
      }
      cell_ends.push_back(residuals.size());
    }
  }
  Residual& result = residuals_[setup_index][component] = {.count = static_cast<double>(observations.size())};
  if (observations.empty()) return;
  const double floor = finest_accuracy * largest;
  std::vector<double> sizes = residuals;
  result.deviation = std::hypot(robust_deviation(sizes) / std::sqrt(1 - fitted_share), floor);
  // Errors that a cell's points share, be they of the tracker or of the model, do not average out.
  const double shared = deviation_of_groups(residuals, cell_ends, outlier_limit * result.deviation);
  result.effective = std::fmax(std::fmax(result.deviation, shared), setup.noise.effective[component]);
  result.effective = std::max(result.effective, std::numeric_limits<double>::min() * 1e200);

  for (const std::size_t i : observations) {
    const double square = std::pow(prediction[i] - target_[i], 2);
    const auto variance = [&](double deviation) {
      return std::pow(deviation / quality_[i], 2) + std::pow(mesh_error_[i], 2);
    };
    const double size = square / variance(result.deviation);
    weight_[i] = std::min(1.0, robust_limit * robust_limit / size) / variance(result.effective);
    result.outliers += size > outlier_limit * outlier_limit ? 1 : 0;
  }
}

void Misfit::ignore_forces() {
  for (const Step& step : problem_.steps)
    std::fill_n(weight_.begin() + problem_.first_gauge(step), step.force.size(), 0.0);
}

void Misfit::level_components() {
  for (const Step& step : problem_.steps) {
    const std::vector<Residual>& own = residuals_[step.setup];
    double worst = 0;
    for (const Residual& component : own) worst = std::fmax(worst, component.effective);
    for (std::size_t value = 0; value < problem_.setup_of(step).sampling.size(); ++value) {
      double& weight = weight_[step.first_observation + value];
      if (weight > 0) weight *= std::pow(own[value % own.size()].effective / worst, 2);
    }
  }
}

double Misfit::cost(std::span<const double> prediction) const {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < target_.size(); ++i)
    sum += weight_[i] * (prediction[i] - target_[i]) * (prediction[i] - target_[i]);
  return sum / 2;
}

double Misfit::mean_absolute_residual(std::span<const double> prediction) const {
  double sum = 0;
  for (std::size_t i = 0; i < target_.size(); ++i)
    sum += quality_[i] > 0 ? std::abs(prediction[i] - target_[i]) : 0;
  return sum / measured_;
}

}  // namespace palpate::inverse
