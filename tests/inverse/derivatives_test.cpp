#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inverse/phantom.h"
#include "palpate/core/dot.h"
#include "palpate/core/random.h"
#include "palpate/inverse/curvature.h"
#include "palpate/inverse/misfit.h"
#include "palpate/inverse/model.h"
#include "palpate/inverse/normal_inverse.h"

namespace palpate::inverse {
namespace {

enum class Kind { one_press, two_presses, no_force, no_body };

Study study_of(Kind kind) {
  std::vector presses = {press_at(15, Contact::sliding, true, 1.5)};
  if (kind == Kind::two_presses) presses.push_back(press_at(12, Contact::bonded, false, 2));
  presses[0].measures_force = kind != Kind::no_force;
  Study study = slab_study(presses, kind == Kind::two_presses ? material::StressState::plane_strain
                                                              : material::StressState::plane_stress);
  if (kind == Kind::no_body) study.body.reset();
  return study;
}

/// A coarse model away from any optimum: a stiffness for each cell, and one bulk modulus.
class Derivatives : public testing::TestWithParam<Kind> {
 protected:
  Derivatives() {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = i < unknowns.first_control() ? random.uniform(2, 3) : random.uniform(0.3, 0.4);
    forward.solve(values);
    forward.accept();
  }

  std::vector<double> noise(std::size_t size) {
    std::vector<double> draws(size);
    for (double& draw : draws) draw = random.normal();
    return draws;
  }

  Random random{1};
  Study study = study_of(GetParam());
  Problem problem = build_problem(study, assess_noise(study), 3.3);
  Unknowns unknowns{
      problem,
      {{material::isotropic_solid(1, 0.45)}},
      {{.part_of_cell = each_cell(*problem.domain)},
       {.parameter = 1, .part_of_cell = std::vector(problem.domain->cell_count(), 0), .is_field = false}}};
  Forward forward{problem, unknowns};
  std::vector<double> values = std::vector<double>(unknowns.size());
};

TEST_P(Derivatives, ProductMatchesFiniteDifferences) {
  const std::vector<double> direction = noise(values.size());
  const std::vector<double> product = forward.apply(direction);
  const auto predict = [&](double length) {
    std::vector<double> moved = values;
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += length * direction[i];
    forward.solve(moved);
    return forward.prediction();
  };
  const std::vector<double> ahead = predict(1e-4);
  const std::vector<double> behind = predict(-1e-4);
  for (std::size_t i = 0; i < product.size(); ++i)
    ASSERT_NEAR(product[i], (ahead[i] - behind[i]) / 2e-4, 1e-6) << i;
}

TEST_P(Derivatives, TransposedProductIsTheAdjoint) {
  const std::vector<double> direction = noise(values.size());
  const std::vector<double> weights = noise(problem.observation_count);
  EXPECT_NEAR(dot(weights, forward.apply(direction)) / dot(direction, forward.apply_transposed(weights)), 1,
              1e-9);
}

TEST_P(Derivatives, CurvatureInvertsTheHessianAndGivesItsVariances) {
  Misfit misfit(problem);
  misfit.reweigh(forward, 0);
  Prior prior(problem, unknowns);
  prior.center(values);
  const std::unique_ptr<Curvature> curvature = saddle_curvature(forward, prior);
  curvature->factorize(misfit.weight());

  std::vector<std::vector<double>> inverse;
  for (std::size_t j = 0; j < unknowns.size(); ++j) {
    std::vector<double> unit(unknowns.size());
    unit[j] = 1;
    const std::vector<double>& column = inverse.emplace_back(curvature->solve(unit));
    std::vector<double> change = forward.apply(column);
    std::ranges::transform(change, misfit.weight(), change.begin(), std::multiplies<>());
    std::vector<double> product = forward.apply_transposed(change);
    prior.add_product(column, product);
    for (std::size_t i = 0; i < unit.size(); ++i) ASSERT_NEAR(product[i], unit[i], 1e-6) << i << ", " << j;
  }
  const Variances variances = curvature->variances();
  for (std::size_t i = 0; i < unknowns.first_control(); ++i)
    ASSERT_NEAR(variances.unknowns[i] / inverse[i][i], 1, 1e-6);
  for (std::size_t i = 0; i < prior.links().size(); ++i) {
    const auto [a, b, weight] = prior.links()[i];
    ASSERT_NEAR(variances.links[i] / (inverse[a][a] + inverse[b][b] - 2 * inverse[a][b]), 1, 1e-6);
  }
}

TEST_P(Derivatives, FewRowsAndManyRowsGiveTheSameInverse) {
  Prior prior(problem, unknowns);
  prior.center(values);
  std::vector<double> weights(problem.observation_count);
  std::fill_n(weights.begin(), 24, 1.0);
  const SensitivityRows rows(forward, 0, weights);
  ASSERT_LT(4 * rows.count(), unknowns.size());
  // Copies that share a weight make the same matrix.
  const auto inverse_of = [&](int copies) {
    NormalMatrix matrix{.diagonal = prior.weights(), .prior = prior};
    for (int copy = 0; copy < copies; ++copy)
      matrix.blocks.push_back({rows, std::vector(rows.count(), 1e6 / copies)});
    return invert(matrix);
  };
  const auto few = inverse_of(2);
  const auto many = inverse_of(40);
  const auto expect_same = [](const std::vector<double>& a, const std::vector<double>& b) {
    ASSERT_EQ(a.size(), b.size());
    for (std::size_t i = 0; i < a.size(); ++i) ASSERT_NEAR(a[i], b[i], 1e-7 * std::sqrt(dot(a, a))) << i;
  };
  const std::vector<double> right_side = noise(unknowns.size());
  expect_same(few->solve(right_side), many->solve(right_side));
  expect_same(few->variances().unknowns, many->variances().unknowns);
  expect_same(few->variances().links, many->variances().links);
}

/// A ramp and a hold, with every property that `choose_model` frees drawn anew in each cell.
class LawDerivatives : public testing::TestWithParam<std::tuple<Behavior, material::StressState>> {};

TEST_P(LawDerivatives, ProductMatchesFiniteDifferencesAndItsAdjoint) {
  const auto [behavior, state] = GetParam();
  simulate::Press press = press_at(15, Contact::sliding, true, 3);
  press.travel = {1, 2, 2, 2};
  press.time = {0.3, 0.6, 1.5, 4};
  const Study study = slab_study({press}, state);
  const std::vector<Noise> noise = assess_noise(study);
  const Problem problem = build_problem(study, noise, 4, behavior);
  const Unknowns unknowns = choose_model(study, noise, behavior, {}).on(problem);
  ASSERT_GE(unknowns.variables().size(), 3);

  Random random(2);
  std::vector<double> values = unknowns.start();
  for (double& value : values) value += random.uniform(0, 0.1);
  for (const double travel : press.travel) values.push_back(travel);
  ASSERT_EQ(values.size(), unknowns.size());
  std::vector<double> direction(values.size());
  std::vector<double> weights(problem.observation_count);
  for (double& draw : direction) draw = random.normal();
  for (double& draw : weights) draw = random.normal();

  Forward forward(problem, unknowns);
  const auto predict = [&](double length) {
    std::vector<double> moved = values;
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += length * direction[i];
    forward.solve(moved);
    return forward.prediction();
  };
  // The products use the tangent of Newton's last iterate, which a second solve brings to the solution.
  for (int pass = 0; pass < 2; ++pass) {
    predict(0);
    forward.accept();
  }
  const std::vector<double> product = forward.apply(direction);
  EXPECT_NEAR(dot(weights, product) / dot(direction, forward.apply_transposed(weights)), 1, 1e-8);
  const std::vector<double> ahead = predict(1e-3);
  const std::vector<double> behind = predict(-1e-3);
  for (std::size_t i = 0; i < product.size(); ++i)
    ASSERT_NEAR(product[i], (ahead[i] - behind[i]) / 2e-3, 3e-4) << i;
}

INSTANTIATE_TEST_SUITE_P(Behaviors, LawDerivatives,
                         testing::Combine(testing::Values(Behavior::hyperelastic, Behavior::viscoelastic,
                                                          Behavior::hyperviscoelastic),
                                          testing::Values(material::StressState::plane_stress,
                                                          material::StressState::plane_strain)));

INSTANTIATE_TEST_SUITE_P(Studies, Derivatives,
                         testing::Values(Kind::one_press, Kind::two_presses, Kind::no_force, Kind::no_body));

}  // namespace
}  // namespace palpate::inverse
