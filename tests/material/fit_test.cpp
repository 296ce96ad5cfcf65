#include "palpate/material/fit.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "material/samples.h"
#include "palpate/core/parallel.h"
#include "palpate/core/random.h"
#include "palpate/material/parameters.h"
#include "refusal.h"

namespace palpate::material {
namespace {

MeasuredTest ramp(const Material& truth, Mode mode, double reach, int points = 20, double direction = 0) {
  MeasuredTest test{"test", {mode, {}, {}, direction}};
  for (int point = 0; point <= points; ++point) test.loading.strain.push_back(reach * point / points);
  test.stress = virtual_test(truth, test.loading).stress;
  return test;
}

const Fit& chosen(const Ranking& ranking) { return ranking.fits[ranking.chosen]; }

void expect_parameters(const Material& fitted, const Material& truth, double tolerance) {
  ASSERT_EQ(fitted.parameters.size(), truth.parameters.size());
  for (std::size_t index = 0; index < truth.parameters.size(); ++index) {
    if (std::isinf(truth.parameters[index])) continue;

    EXPECT_NEAR(fitted.parameters[index] / truth.parameters[index], 1, tolerance) << index;
  }
}

TEST(Fit, NamesEachIsotropicLawFromItsOwnCurves) {
  for (Material truth : sample_materials()) {
    if (network_of(*truth.law) || !truth.law->fibers.empty()) continue;
    SCOPED_TRACE(truth.law->name);
    scale_stress(truth, 1234);
    const Ranking ranking =
        fit_laws(std::vector{ramp(truth, Mode::uniaxial, 0.9), ramp(truth, Mode::uniaxial, -0.4),
                             ramp(truth, Mode::equibiaxial, 0.4), ramp(truth, Mode::simple_shear, 1)});
    EXPECT_EQ(ranking.fits[0].material.law, truth.law);
    EXPECT_LT(ranking.fits[0].error, 1e-7);
    EXPECT_NEAR(shear_modulus(ranking.fits[0].material) / shear_modulus(truth), 1, 1e-5);
  }
}

TEST(Fit, FindsFibresFromTwoStripsButNotFromOne) {
  const Material truth =
      make_material("hgo", {{"mu", 20}, {"k1", 300}, {"k2", 12}, {"kappa", 0.15}, {"angle", 38}});
  const std::vector strips{ramp(truth, Mode::uniaxial, 0.35, 60, 0),
                           ramp(truth, Mode::uniaxial, 0.5, 60, 90)};
  const Ranking both = fit_laws(strips);
  expect_parameters(chosen(both).material, truth, 1e-4);
  EXPECT_THAT(chosen(both).estimates, testing::Each(testing::Property(&Estimate::is_determined, true)));
  const Ranking one = fit_laws(std::span(strips).first(1), {{"hgo", "ogden"}});
  EXPECT_EQ(chosen(one).material.law->name, "ogden");
  EXPECT_FALSE(one.fits[0].estimates[4].is_determined());
}

TEST(Fit, ReachesTheLowestMinimumForPairsOfFibrousStrips) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Material truth = make_material("hgo", {{"mu", 20},
                                                 {"k1", random.log_uniform(20, 2000)},
                                                 {"k2", random.log_uniform(1, 30)},
                                                 {"kappa", random.uniform(0, 0.3)},
                                                 {"angle", random.uniform(5, 85)}});
    const std::vector strips{ramp(truth, Mode::uniaxial, random.uniform(0.2, 0.35), 30, 0),
                             ramp(truth, Mode::uniaxial, random.uniform(0.2, 0.35), 30, 90)};
    EXPECT_LT(fit_laws(strips, {{"hgo"}}).fits[0].error, 1e-3)
        << fmt::format("{}: {:.3g}", seed, fmt::join(truth.parameters, " "));
  }
}

TEST(Fit, MarksWhatShearAloneCannotSeparate) {
  const Material truth = make_material("mooney-rivlin", {{"c10", 0.7}, {"c01", 0.3}});
  const Fit fit = fit_laws(std::vector{ramp(truth, Mode::pure_shear, 0.5)}, {{"mooney-rivlin"}}).fits[0];
  EXPECT_FALSE(fit.estimates[0].is_determined());
  EXPECT_FALSE(fit.estimates[1].is_determined());
  EXPECT_NEAR(fit.estimates[2].low, 2, 1e-3);
}

TEST(Fit, FindsAPronySeriesAndItsLength) {
  const Material truth =
      make_material("demiray", {{"mu", 5}, {"b", 2}, {"g1", 0.3}, {"tau1", 0.8}, {"g2", 0.2}, {"tau2", 15}});
  MeasuredTest test;
  for (int point = 0; point < 300; ++point) {
    test.loading.time.push_back(point < 100 ? 0.02 * point : 2 + 0.3 * (point - 100));
    test.loading.strain.push_back(0.004 * std::min(point, 100));
  }
  test.stress = virtual_test(truth, test.loading).stress;
  expect_parameters(chosen(fit_laws({&test, 1}, {{"neo-hookean", "demiray"}})).material, truth, 1e-4);
}

TEST(Fit, HonoursPoissonsRatio) {
  const Material truth = make_material("gent", {{"mu", 5}, {"jm", 2}, {"poisson", 0.4}});
  const std::vector tests{ramp(truth, Mode::uniaxial, 0.6), ramp(truth, Mode::equibiaxial, 0.3)};
  expect_parameters(fit_laws(tests, {{"gent"}, 0.4}).fits[0].material, truth, 1e-5);
}

TEST(Fit, IntervalsCoverTheTruthUnderThreeKindsOfNoise) {
  const Material truth = make_material("demiray", {{"mu", 5}, {"b", 2}});
  Random random(4);
  for (const std::string_view kind : {"even", "proportional", "correlated"}) {
    int covered = 0;
    for (int trial = 0; trial < 200; ++trial) {
      MeasuredTest test = ramp(truth, Mode::uniaxial, 0.5, 100);
      double noise = random.normal();
      for (double& stress : test.stress) {
        noise = kind == "correlated" ? 0.8 * noise + 0.6 * random.normal() : random.normal();
        stress += noise * (kind == "proportional" ? 0.02 * stress : 0.1);
      }
      const Estimate rate = fit_laws({&test, 1}, {{"demiray"}}).fits[0].estimates[1];
      covered += rate.low < 2 && 2 < rate.high;
    }
    EXPECT_THAT(covered, testing::AllOf(testing::Ge(160), testing::Le(198))) << kind;
  }
}

TEST(Fit, DoesNotDependOnTheThreadsOrTheSamplingRate) {
  const Material truth = make_material("yeoh", {{"c10", 1}, {"c20", 3}, {"c30", 1}});
  const auto rate = [&](int threads, int points) {
    Estimate result;
    with_threads(threads, [&] {
      result =
          fit_laws(std::vector{ramp(truth, Mode::uniaxial, 0.5, points)}, {{"demiray"}}).fits[0].estimates[1];
    });
    return result;
  };
  EXPECT_EQ(rate(1, 100).high, rate(2, 100).high);
  EXPECT_NEAR(rate(1, 100'000).high / rate(1, 100).high, 1, 0.02);
}

TEST(Stability, FindsWhereMooneyRivlinGivesWay) {
  EXPECT_THAT(find_instabilities(make_material("ogden", {{"mu", 1}, {"alpha", -20}}), 5), testing::IsEmpty());
  // In uniaxial tension with c01 < 0, the stiffness between the two lateral stretches is c10 + c01 stretch².
  const auto found = find_instabilities(make_material("mooney-rivlin", {{"c10", 1}, {"c01", -0.25}}), 3);
  ASSERT_FALSE(found.empty());
  EXPECT_NEAR(found[0].strain, 1, 0.08);
  EXPECT_TRUE(found[0].within_data);
}

TEST(Fit, RefusesWhatIsNoTest) {
  EXPECT_REFUSED(fit_laws(std::vector<MeasuredTest>{{"a", {Mode::uniaxial, {0, 0.1, 0.2}}, {0, -1, -2}}}),
                 "a: its stress does not rise");
  EXPECT_REFUSED(fit_laws(std::vector<MeasuredTest>{{"a", {Mode::uniaxial, {0, -10, -20}}, {0, -1, -2}}}),
                 "percent");
}

}  // namespace
}  // namespace palpate::material
