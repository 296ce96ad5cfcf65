#include "palpate/material/fit_intervals.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/dot.h"
#include "palpate/material/parameters.h"
#include "palpate/signal/distributions.h"

namespace palpate::material {
namespace {

using Role = Parameter::Role;

double mean_square(std::span<const double> values) { return dot(values, values) / values.size(); }

/// In points: the autocorrelation summed over all lags up to its first zero.
double correlation_length(std::span<const double> residuals) {
  const double squares = dot(residuals, residuals);
  double length = 1;
  for (std::size_t lag = 1; lag < residuals.size(); ++lag) {
    const double correlation = dot(residuals.subspan(lag), residuals) / squares;
    if (!(correlation > 0)) break;
    length += 2 * correlation;
  }
  return length;
}

/// The covariance of the unknowns is A⁻¹ B A⁻¹, where A = JᵀJ and B weights each point by its own variance
/// and its test's correlation length. A very wide prior stands in wherever the data say nothing.
class Covariance {
 public:
  Covariance(const FitProblem& problem, std::span<const MeasuredTest> tests, std::span<const double> values)
      : scatter_(values.size()) {
    const FitProblem::Linearization linear = problem.linearize(values, values.size());
    information_ = linear.equations();
    const double points = independent_points(tests, linear.residuals);
    const double freedom = std::max(points - values.size(), 1.0);
    quantile_ = signal::student_quantile(0.95, freedom);
    std::size_t first = 0;
    for (const MeasuredTest& test : tests) {
      const std::span residuals = std::span(linear.residuals).subspan(first, test.stress.size());
      const double inflation = correlation_length(residuals) * points / freedom;
      const double overall = mean_square(residuals);
      // Scatter often grows with the stress, just where points have most say.
      const std::size_t window = (residuals.size() + 2) / 3;
      for (std::size_t point = 0; point < residuals.size(); ++point, ++first) {
        const std::size_t start = std::min(point - std::min(point, window / 2), residuals.size() - window);
        const double variance = std::max(overall, mean_square(residuals.subspan(start, window)));
        scatter_.add(0, &linear.jacobian[first * values.size()], inflation * variance);
      }
    }
    const double noise = std::max(information_.cost / first, 1e-24);
    for (std::size_t v = 0; v < values.size(); ++v) {
      const double width = 100 * std::max(problem.unknowns()[v].scale, std::abs(values[v]));
      const double precision = std::max(noise / (width * width), 1e-13 * information_.at(v, v));
      information_.matrix[v * (values.size() + 1)] += precision;
      scatter_.matrix[v * (values.size() + 1)] += precision * noise;
      prior_.push_back(precision * width);
    }
  }

  /// Half the 90% interval of a quantity with this gradient by the unknowns.
  double half_width(const std::vector<double>& gradient) const {
    const std::vector<double> response = solve(information_, gradient);
    double variance = 0;
    double from_prior = 0;
    for (std::size_t i = 0; i < response.size(); ++i) {
      for (std::size_t j = 0; j < response.size(); ++j)
        variance += response[i] * scatter_.at(i, j) * response[j];
      from_prior += std::pow(prior_[i] * response[i], 2);
    }
    return quantile_ * std::sqrt(std::max(variance, from_prior));
  }

 private:
  NormalEquations information_;
  NormalEquations scatter_;
  std::vector<double> prior_;
  double quantile_;
};

std::vector<double> quantities(const FitProblem& problem, std::span<const double> values) {
  const Material material = problem.material_of(values);
  std::vector<double> result = material.parameters;
  result.insert(result.end(), {shear_modulus(material), youngs_modulus(material)});
  return result;
}

/// The widest half-interval that still says something of a parameter. `typical` is a change that matters.
double widest_useful(const Parameter& parameter, double value, double typical) {
  if (parameter.spans_decades || (parameter.role == Role::modulus && parameter.lower == 0))
    return std::abs(value);
  if (parameter.role == Role::angle) return 15;
  if (parameter.upper - parameter.lower <= 2) return (parameter.upper - parameter.lower) / 4;
  return std::max(std::abs(value), typical / 10);
}

std::string unit_of(Role role) {
  return role == Role::modulus      ? "kPa"
         : role == Role::angle      ? "degrees"
         : role == Role::prony_time ? "s"
                                    : "";
}

}  // namespace

double independent_points(std::span<const MeasuredTest> tests, std::span<const double> residuals) {
  double count = 0;
  for (const MeasuredTest& test : tests) {
    count += test.stress.size() / correlation_length(residuals.first(test.stress.size()));
    residuals = residuals.subspan(test.stress.size());
  }
  return count;
}

std::vector<Estimate> estimate(const FitProblem& problem, std::span<const MeasuredTest> tests,
                               std::span<const double> values) {
  const std::vector<double> fitted = quantities(problem, values);
  std::vector<std::vector<double>> gradients(fitted.size());
  for (std::size_t v = 0; v < values.size(); ++v) {
    std::vector<double> moved(values.begin(), values.end());
    const Unknown& unknown = problem.unknowns()[v];
    const double step = (values[v] + 1e-5 * unknown.scale > unknown.upper ? -1e-5 : 1e-5) * unknown.scale;
    moved[v] += step;
    const std::vector<double> changed = quantities(problem, moved);
    for (std::size_t q = 0; q < fitted.size(); ++q) gradients[q].push_back((changed[q] - fitted[q]) / step);
  }
  const Covariance covariance(problem, tests, values);
  const Material material = problem.material_of(values);
  std::vector<Parameter> parameters = describe_parameters(material);
  std::vector<double> typical = typical_changes(material, std::sqrt(largest_distortion(tests) / 3));
  parameters.insert(parameters.end(), {{"shear_modulus"}, {"youngs_modulus"}});
  typical.resize(parameters.size());
  std::vector<Estimate> estimates;
  for (std::size_t q = 0; q < fitted.size(); ++q) {
    const Parameter& parameter = parameters[q];
    if (parameter.role == Role::bulk) continue;
    Estimate& result = estimates.emplace_back(Estimate{parameter.name, unit_of(parameter.role), fitted[q]});
    const double half = covariance.half_width(gradients[q]);
    // One direction cannot tell where fibres lie or how they spread, however well their toe fits the curve.
    const bool is_structure = parameter.role == Role::angle || parameter.name == "kappa";
    if (half == 0 || (is_structure && !has_several_directions(tests))) continue;
    if (!(half <= widest_useful(parameter, fitted[q], typical[q]))) continue;
    result.low =
        std::max(parameter.spans_decades ? fitted[q] * std::exp(-half / fitted[q]) : fitted[q] - half,
                 parameter.lower);
    result.high = std::min(
        parameter.spans_decades ? fitted[q] * std::exp(half / fitted[q]) : fitted[q] + half, parameter.upper);
  }
  return estimates;
}

}  // namespace palpate::material
