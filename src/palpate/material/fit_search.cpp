#include "palpate/material/fit_search.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/random.h"
#include "palpate/material/fit_problem.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"

namespace palpate::material {
namespace {

using Role = Parameter::Role;

/// A plausible value of an unknown, for tests that reach I1 - 3 = `reach`.
double draw(const Parameter& parameter, const Unknown& unknown, double reach, double sign, Random& random) {
  if (parameter.lower >= 0) sign = 1;
  if (parameter.role == Role::modulus) return unknown.scale * random.log_uniform(0.03, 1);
  if (parameter.role == Role::prony_fraction) return random.uniform(0.05, 0.5);
  if (parameter.role == Role::angle) return random.uniform(0, 90);
  if (parameter.strain_power == -1)
    return sign * random.log_uniform(0.7, std::max(12.0, 16 / std::sqrt(reach)));
  if (parameter.strain_power == -2) return sign * random.log_uniform(0.03 / (1 + reach), 30) / reach;
  if (parameter.strain_power == 2) return std::log(reach * (1 + random.log_uniform(0.01, 30)));
  if (parameter.lower < 0) return 0.5 + sign * random.log_uniform(0.3, 0.6 + 2 / std::sqrt(reach));
  return random.uniform(unknown.lower, unknown.upper);
}

struct Start {
  double cost;
  std::vector<double> values;
  /// The sign of a lone exponent.
  bool negative = false;
};

void keep_best(std::vector<Start>& starts, std::size_t count) {
  std::erase_if(starts, [](const Start& start) { return !std::isfinite(start.cost); });
  std::ranges::stable_sort(starts, {}, &Start::cost);
  starts.resize(std::min(count, starts.size()));
}

void inherit(Material& material, const Material& simpler) {
  const std::vector<Parameter> theirs = describe_parameters(simpler);
  const std::vector<Parameter> ours = describe_parameters(material);
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const auto same = std::ranges::find(theirs, ours[index].name, &Parameter::name);
    if (same != theirs.end()) material.parameters[index] = simpler.parameters[same - theirs.begin()];
  }
}

/// Whether the fibres are slack in a strip splits the plane of angle and dispersion into basins, which are
/// narrow in the other parameters. So this carries those over, and starts again across the plane. It leaves
/// laws other than Holzapfel-Gasser-Ogden's as they are.
void hop(const FitProblem& problem, std::span<const Parameter> parameters, Start& best) {
  const auto place_of = [&](std::string_view name) {
    const std::size_t parameter = std::ranges::find(parameters, name, &Parameter::name) - parameters.begin();
    return static_cast<std::size_t>(std::ranges::find(problem.varied(), parameter) -
                                    problem.varied().begin());
  };
  const std::size_t angle = place_of("angle");
  const std::size_t kappa = place_of("kappa");
  const std::size_t k1 = place_of("k1");
  const std::size_t k2 = place_of("k2");
  if (std::max({angle, kappa, k1, k2}) == best.values.size()) return;
  std::vector<Start> starts;
  for (const double degrees : {8, 25, 40, 50, 65, 82}) {
    for (const double dispersion : {0.01, 0.08, 0.2}) {
      std::vector<double> values = best.values;
      values[angle] = degrees;
      values[kappa] = dispersion;
      // The fibres' strain E goes about as 1.13 - 3 kappa; this keeps k1 E² and k2 E².
      const double factor = std::pow((1.13 - 3 * best.values[kappa]) / (1.13 - 3 * dispersion), 2);
      for (const std::size_t place : {k1, k2})
        values[place] = std::clamp(factor * values[place], problem.unknowns()[place].lower,
                                   problem.unknowns()[place].upper);
      starts.push_back({problem.descend(values, {12, 1e-3}), values});
    }
  }
  keep_best(starts, 3);
  for (Start& start : starts) {
    start.cost = problem.descend(start.values, {60, 1e-4});
    if (start.cost < best.cost) best = start;
  }
}

}  // namespace

std::optional<Material> search(std::span<const MeasuredTest> tests, std::shared_ptr<const Law> law,
                               std::size_t prony_terms, const std::optional<Material>& simpler) {
  Material pattern{std::move(law)};
  pattern.parameters.resize(pattern.bulk_index() + 1 + 2 * prony_terms);
  // A network's families lie along x and y.
  if (pattern.law->fibers.size() == 2) pattern.parameters[pattern.law->fibers[1].angle] = 90;
  const FitProblem problem(tests, pattern, 0.5);
  const std::vector<Parameter> parameters = describe_parameters(pattern);
  const std::size_t shapes =
      problem.varied().size() - std::ranges::count(parameters, Role::modulus, &Parameter::role);
  const double reach = largest_distortion(tests);

  // Angle and dispersion trade off against each other, and leave several minima.
  const bool has_angle =
      !pattern.law->fibers.empty() && !network_of(*pattern.law) && has_several_directions(tests);

  const bool has_one_exponent = std::ranges::count(parameters, -1, &Parameter::strain_power) == 1;

  Random random(1);
  std::vector<Start> best;
  for (const bool inherits : {false, true}) {
    if (inherits && !simpler) break;
    std::vector<Start> starts(shapes == 0 ? 1 : std::min<std::size_t>(4 + 8 * shapes, 40));
    for (Start& start : starts) {
      start.negative = (&start - starts.data()) % 2 == 1;
      for (const Unknown& unknown : problem.unknowns()) {
        const bool negative = has_one_exponent ? start.negative : random.chance(0.4);
        const double value = draw(parameters[problem.varied()[start.values.size()]], unknown, reach,
                                  negative ? -1 : 1, random);
        start.values.push_back(std::clamp(value, unknown.lower, unknown.upper));
      }
      if (inherits) {
        Material material = problem.material_of(start.values);
        inherit(material, *simpler);
        start.values = problem.values_of(material);
      }
      start.cost = problem.project(start.values);
    }
    keep_best(starts, starts.size());
    if (has_one_exponent && !starts.empty()) {
      // There is a minimum of each sign.
      const auto other = std::ranges::find(starts, !starts[0].negative, &Start::negative);
      if (other != starts.end()) std::swap(starts[1], *other);
    }
    starts.resize(std::min(starts.size(), has_angle ? 10 : std::min<std::size_t>(1 + shapes, 4)));
    for (Start& start : starts) best.push_back({problem.descend(start.values, {12, 1e-3}), start.values});
  }
  keep_best(best, has_angle ? 5 : 2);
  for (Start& start : best) start.cost = problem.descend(start.values, {60, 1e-4});
  keep_best(best, 1);
  if (has_angle && !best.empty() && best[0].cost > 1e-10) hop(problem, parameters, best[0]);
  return best.empty() ? std::nullopt : std::optional(problem.material_of(best[0].values));
}

}  // namespace palpate::material
