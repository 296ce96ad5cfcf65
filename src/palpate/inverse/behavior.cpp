#include "palpate/inverse/behavior.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/strain_limits.h"

namespace palpate::inverse {
namespace {

/// Of the largest force: what a simpler behaviour may leave unexplained, in curvature and in relaxation.
constexpr double negligible_curvature = 0.02;
constexpr double negligible_relaxation = 0.01;

/// Of the motion: what it may leave of the pattern of displacements. Geometry alone leaves about a tenth of
/// the strain.
constexpr double negligible_drift = 0.003;

/// How much the pattern of axial displacements changes along these steps, against the motion. A change counts
/// only if the first half of them and the second half agree on it, as noise would not.
double drift(const Displacements& data, const std::vector<double>& amplitudes, double least_amplitude) {
  std::vector<std::size_t> steps;
  for (std::size_t step = 0; step < amplitudes.size(); ++step) {
    if (amplitudes[step] > least_amplitude) steps.push_back(step);
  }
  if (steps.size() < 4) return 0;
  const std::size_t middle = (steps.size() - 1) / 2;
  std::array<double, 4> sums{};
  for (std::size_t point = 0; point < data.points.size(); ++point) {
    const auto pattern = [&](std::size_t step) {
      return data.at(step, point, data.components() - 1) / amplitudes[step];
    };
    const double early = pattern(steps[middle]) - pattern(steps.front());
    const double late = pattern(steps.back()) - pattern(steps[middle + 1]);
    if (!std::isfinite(early + late)) continue;
    sums = {sums[0] + early * late, sums[1] + early * early, sums[2] + late * late,
            sums[3] + std::pow(pattern(steps.back()), 2)};
  }
  return sums[0] > 0.5 * std::sqrt(sums[1] * sums[2]) ? 2 * std::sqrt(sums[0] / sums[3]) : 0;
}

}  // namespace

std::vector<double> step_amplitudes(const Noise& noise, std::size_t steps) {
  std::vector<double> amplitudes(steps);
  for (const Frame& frame : noise.frames) amplitudes[frame.index] = frame.amplitude;
  return amplitudes;
}

double force_scatter(std::span<const double> force, std::span<const double> amplitudes,
                     std::span<const double> time) {
  const ForceCurve curve(force, amplitudes, time);
  double scatter = std::fmin(curve.elastic(3), std::fmin(curve.viscous(1), curve.viscous(3)));
  scatter = std::fmin(scatter, curve.relaxation(1, 2).scatter);
  return curve.largest() * std::fmax(usual_force_error, scatter);
}

Behavior choose_behavior(const Study& study, const std::vector<Noise>& noise) {
  bool nonlinear = false;
  bool viscous = false;
  bool timed = true;
  for (std::size_t index = 0; index < noise.size(); ++index) {
    const Acquisition& acquisition = study.acquisitions[index];
    const std::vector<double> amplitudes = step_amplitudes(noise[index], acquisition.displacements.steps());
    const ForceCurve curve(acquisition.force, amplitudes, acquisition.time);
    const bool large = std::abs(noise[index].typical_strain) > largest_small_strain;
    const double curved = std::fmin(curve.elastic(2), curve.elastic(3));
    const bool bends = curve.elastic(1) > negligible_curvature && curved < curve.elastic(1) / 3;
    // At small strain a force that bends over is more likely relaxing than softening.
    const bool relaxes_linearly =
        !large && curve.elastic(1) > negligible_relaxation &&
        curve.viscous(1) < std::min(curve.elastic(1) / 3, 1.5 * curved + usual_force_error);
    const double with_memory = std::fmin(curve.viscous(2), curve.viscous(3));
    viscous |= relaxes_linearly || (curved > negligible_relaxation && with_memory < curved / 2);
    nonlinear |= large || (bends && !relaxes_linearly) ||
                 (curve.viscous(1) > negligible_curvature && with_memory < curve.viscous(1) / 3);
    // A small lesion hardly shows in the force. Without a body, the surroundings could change the pattern
    // too.
    if (study.body && !study.body->mesh) {
      const bool creeps = drift(acquisition.displacements, amplitudes, 0.95) > negligible_drift;
      viscous |= creeps && !acquisition.time.empty();
      nonlinear |= !viscous && drift(acquisition.displacements, amplitudes, 0.15) > 2 * negligible_drift;
    }
    timed &= !acquisition.time.empty();
  }
  if (viscous && timed) return nonlinear ? Behavior::hyperviscoelastic : Behavior::viscoelastic;
  return nonlinear ? Behavior::hyperelastic : Behavior::linear;
}

std::vector<ForceCurve::Term> find_two_relaxations(const Problem& problem,
                                                   std::span<const double> prediction) {
  double squares = 0;
  double count = 0;
  double largest = 0;
  for (const Step& step : problem.steps) {
    if (step.force.empty() || std::isnan(step.force[0])) continue;
    squares += std::pow(prediction[problem.first_gauge(step)] - step.force[0], 2);
    count += 1;
    largest = std::max(largest, std::abs(step.force[0]));
  }
  const double miss = std::sqrt(squares / count) / largest;
  for (const Setup& setup : problem.setups) {
    const Acquisition& acquisition = *setup.acquisition;
    const std::vector<double> amplitudes = step_amplitudes(setup.noise, acquisition.displacements.steps());
    ForceCurve::Relaxation two = ForceCurve(acquisition.force, amplitudes, acquisition.time)
                                     .relaxation(problem.domain->kinematics().finite_strain ? 2 : 1, 2);
    if (miss > 2 * std::max(two.scatter, usual_force_error)) return std::move(two.terms);
  }
  return {};
}

bool has_one_load_level(const Study& study, const std::vector<Noise>& noise) {
  return noise.size() == 1 && !study.uniform && std::ranges::none_of(noise[0].frames, [](const Frame& frame) {
           return std::abs(frame.amplitude) > 0.02 && std::abs(frame.amplitude - 1) > 0.1;
         });
}

Behavior resolve_behavior(const Study& study, const std::vector<Noise>& noise, const std::string& law) {
  const Behavior behavior = study.behavior ? *study.behavior : choose_behavior(study, noise);
  if (law.empty() || is_finite_strain(behavior)) return behavior;
  if (study.behavior)
    throw InputError(
        "the law '{}' is for finite strain, but the behavior given is not; make it \"hyperelastic\", or "
        "leave it out",
        law);
  return has_memory(behavior) ? Behavior::hyperviscoelastic : Behavior::hyperelastic;
}

}  // namespace palpate::inverse
