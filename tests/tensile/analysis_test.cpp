#include "palpate/tensile/analysis.h"

#include <cmath>
#include <numbers>

#include "palpate/core/random.h"
#include "palpate/tensile/geometry_sources.h"
#include "refusal.h"

namespace palpate::tensile {
namespace {

constexpr double modulus = 10000;
const Geometry strip{.width = 4, .thickness = 0.5, .gauge_length = 20};

/// Nominal kPa: a toe of a tenth of the modulus to 0.04, linear to 0.12, three tenths to 0.2, and broken
/// after.
double ductile(double strain) {
  if (strain > 0.2 + 1e-9) return 0;
  const auto past = [&](double corner) { return std::max(strain - corner, 0.0); };
  return modulus * (0.1 * past(0) + 0.9 * past(0.04) - 0.7 * past(0.12));
}

void add_row(Recording& recording, double strain, double stress) {
  recording.time.values.push_back(0.1 * static_cast<double>(recording.rows++));
  recording.displacement.values.push_back(strain * strip.gauge_length);
  recording.force.values.push_back(stress * strip.cross_section() / kpa_per_mpa);
}

Recording pull(const std::function<double(double)>& stress, double end = 0.25, int rows = 500,
               Recording before = {}) {
  for (int i = 0; i <= rows; ++i) add_row(before, end * i / rows, stress(end * i / rows));
  return before;
}

TEST(Analysis, FindsTheClosedFormProperties) {
  const Analysis test = analyse(pull(ductile), strip, {.loading = {.measures = {.cauchy_stress = false}}});
  EXPECT_EQ(test.status, Status::ok);
  EXPECT_NEAR(test.yield.x, 0.12, 0.003);
  EXPECT_NEAR(test.regions.toe.modulus, 0.1 * modulus, 5);
  EXPECT_NEAR(test.regions.linear.modulus, modulus, 5);
  EXPECT_NEAR(test.regions.transition.x, 0.04, 1e-4);
  EXPECT_NEAR(test.ultimate.y, 1080, 1e-6);
  EXPECT_NEAR(test.ultimate.area, 0.04 * 20 + 0.08 * 440 + 0.08 * 960, 1e-6);
  EXPECT_NEAR(test.rupture.x, 0.2, 1e-9);
  EXPECT_NEAR(test.rate, 0.005, 1e-9);
  EXPECT_EQ(test.curve.slack, 0);
  EXPECT_TRUE(test.tears.empty());
}

TEST(Analysis, RulesMeetTheirDefinitions) {
  const RulePicks picks = analyse(pull(ductile), strip).picks;
  // Past the knee the stress is 840 + 3000 d, and the steepest line is 840 + 10000 d.
  EXPECT_NEAR(picks.of("christensen"), 0.12 + 0.05 * 840 / (10000 - 1.05 * 3000), 2e-4);
  EXPECT_NEAR(picks.of("offset"), 0.12 + 0.002 / 0.7, 2e-4);
  EXPECT_NEAR(picks.of("max-secant"), 0.12, 1e-3);
  EXPECT_NEAR(picks.of("elastic"), 0.12, 3e-3);
  const auto sigmoid = [](double strain) { return 500 * (1 + std::tanh((strain - 0.11) / 0.03)); };
  EXPECT_NEAR(analyse(pull(sigmoid), strip).picks.of("inflection"), 0.11, 1e-3);
}

TEST(Analysis, GivesTangentsInTheReportedMeasures) {
  // Cauchy stress against true strain: stretch (stretch dP/de + P).
  const Analysis test = analyse(pull(ductile), strip,
                                {.loading = {.measures = {.true_strain = true}},
                                 .tangent_strains = {std::log(1.08), 0.5},
                                 .tangent_stresses = {440 * 1.08}});
  const double expected = 1.08 * (1.08 * modulus + 440);
  EXPECT_THAT(test.tangents,
              testing::Pointwise(testing::NanSensitiveDoubleNear(1), {expected, missing, expected}));
}

TEST(Analysis, ReportsSlackAndPreloadAndZeroesAtAForce) {
  const Recording slack = pull([](double strain) { return 100 + ductile(strain - 0.1); }, 0.35, 700);
  const Analysis test = analyse(slack, strip);
  EXPECT_NEAR(test.curve.slack, 0.1, 1e-3);
  EXPECT_NEAR(test.curve.preload, 100, 1e-6);
  EXPECT_NEAR(test.yield.x, 0.22, 0.003);
  // 0.24 N is 120 kPa, which is reached at a strain of 0.12.
  const Analysis zeroed = analyse(slack, strip, {.loading = {.zero_at = 0.24}});
  EXPECT_NEAR(zeroed.loading.removed_slack, 2.4, 1e-9);
  EXPECT_NEAR(zeroed.loading.gauge_length, 22.4, 1e-9);
  EXPECT_NEAR(zeroed.ultimate.x, 3.6 / 22.4, 1e-9);
  EXPECT_REFUSED(analyse(slack, strip, {.loading = {.zero_at = 50}}), "only reaches");
}

TEST(Analysis, DoesNotDependOnSignsOrOffsets) {
  const double expected = analyse(pull(ductile), strip).yield.x;
  for (const double force_sign : {1, -1}) {
    for (const double travel_sign : {1, -1}) {
      for (const double tare : {0, -5}) {
        Recording recording = pull(ductile);
        for (double& force : recording.force.values) force = force_sign * (force + tare);
        for (double& position : recording.displacement.values) position = travel_sign * position - 6;
        EXPECT_NEAR(analyse(recording, strip).yield.x, expected, 1e-6) << force_sign << travel_sign << tare;
      }
    }
  }
}

TEST(Analysis, CopesWithJitterQuantisedLoadAndAReturn) {
  Random random(3);
  Recording recording = pull(ductile, 0.25, 20000);
  for (int i = 2000; i >= 0; --i) add_row(recording, 0.25 * i / 2000, 0);
  for (double& position : recording.displacement.values) position += 0.002 * random.normal();
  for (double& force : recording.force.values) force = 0.02 * std::round(force / 0.02);
  const Analysis test = analyse(recording, strip, {.loading = {.measures = {.cauchy_stress = false}}});
  EXPECT_NEAR(test.yield.x, 0.12, 0.004);
  EXPECT_NEAR(test.regions.linear.modulus, modulus, 100);
  EXPECT_TRUE(test.tears.empty());
  EXPECT_TRUE(test.cycles.empty());
}

TEST(Analysis, BridgesSpikesAndDoubtsASaturatedLoad) {
  Recording recording = pull(ductile);
  recording.force.values[0] = 1;
  recording.force.values[150] = 5;
  const Analysis test = analyse(recording, strip);
  EXPECT_NEAR(test.ultimate.y, 1080, 1e-6);
  EXPECT_EQ(test.peak_force, 5);
  EXPECT_THAT(test.notes, testing::Contains(testing::HasSubstr("row 151")));
  EXPECT_TRUE(
      analyse(pull([](double strain) { return std::min(ductile(strain), 700.0); }), strip).needs_review());
}

TEST(Analysis, PassesOverATearFromWhichTheCurveRecovers) {
  const auto notched = [](double strain) { return strain < 0.07 ? ductile(strain) : ductile(strain - 0.01); };
  const Analysis test = analyse(pull(notched), strip);
  ASSERT_EQ(test.tears.size(), 1);
  EXPECT_NEAR(test.tears[0].strain, 0.07, 1e-3);
  EXPECT_NEAR(test.tears[0].drop, 0.09, 0.005);
  EXPECT_NEAR(test.yield.x, 0.13, 0.003);
}

TEST(Analysis, TellsTheOutcomesApart) {
  const Analysis brittle =
      analyse(pull([](double strain) { return strain > 0.11 ? 0 : ductile(strain); }), strip);
  EXPECT_EQ(brittle.status, Status::no_yield);
  EXPECT_TRUE(std::isnan(brittle.yield.x));
  const Analysis stopped_early = analyse(pull(ductile, 0.1), strip);
  EXPECT_EQ(stopped_early.status, Status::no_failure);
  EXPECT_TRUE(std::isnan(stopped_early.yield.x));
  const Analysis stopped_late = analyse(pull(ductile, 0.18), strip);
  EXPECT_EQ(stopped_late.status, Status::no_failure);
  EXPECT_NEAR(stopped_late.yield.x, 0.12, 0.003);
  EXPECT_TRUE(std::isnan(stopped_late.ultimate.y));
  EXPECT_NEAR(analyse(pull(ductile, 0.18), strip, {.ends_at_failure = true}).ultimate.x, 0.18, 1e-9);
  Random random(5);
  EXPECT_EQ(analyse(pull([&](double) { return 3 + random.normal(); }), strip).status, Status::no_load);
  EXPECT_EQ(analyse(pull([](double) { return 0; }), strip).status, Status::no_load);
}

TEST(Analysis, MeasuresCyclesAndAnalysesTheLastPull) {
  // Elliptic loops on a line: each loses 30 (pi / 2) 0.03 of the work under its loading branch.
  Recording recording;
  for (int i = 0; i < 3 * 200; ++i) {
    const double phase = std::numbers::pi * i / 100;
    add_row(recording, 0.015 * (1 - std::cos(phase)), 100 * (1 - std::cos(phase)) + 30 * std::sin(phase));
  }
  const Analysis cycled = analyse(recording, strip);
  EXPECT_EQ(cycled.status, Status::no_failure);
  EXPECT_TRUE(std::isnan(cycled.yield.x));
  const Analysis test = analyse(pull(ductile, 0.25, 500, recording), strip);
  ASSERT_EQ(test.cycles.size(), 3);
  const double loop = std::numbers::pi * 0.015 * 30;
  EXPECT_NEAR(test.cycles[1].hysteresis, loop / (0.03 * 100 + loop / 2), 1e-3);
  EXPECT_NEAR(test.cycles[2].softening, 0, 1e-9);
  EXPECT_EQ(test.loading.protocol.pull.first, 600);
  EXPECT_NEAR(test.yield.x, 0.12, 0.003);
}

TEST(Analysis, AHoldIsARelaxationAndNoFailure) {
  Recording recording = pull(ductile, 0.1, 200);
  Random random(7);
  for (int i = 1; i <= 1000; ++i)
    add_row(recording, 0.1 + 1e-5 * random.normal(), 640 * (0.6 + 0.4 * std::exp(-0.1 * i / 5)));
  const Analysis test = analyse(recording, strip);
  EXPECT_EQ(test.status, Status::no_failure);
  ASSERT_EQ(test.relaxations.size(), 1);
  EXPECT_NEAR(test.relaxations[0].relaxed, 0.4, 1e-3);
  EXPECT_NEAR(test.relaxations[0].half_time, 5 * std::numbers::ln2, 0.01);
}

TEST(Analysis, CompressionShortensTheSpecimen) {
  const Analysis test = analyse(pull(ductile), strip, {.loading = {.measures = {.compression = true}}});
  EXPECT_NEAR(test.loading.axes.stress(test.ultimate.x, test.ultimate.y), 1080 * 0.8, 1e-6);
}

TEST(Geometry, TheSheetBeatsOptionsWhichBeatTheHeader) {
  const ResolvedGeometry mixed =
      resolve_geometry({.thickness = 2}, {.width = 5, .thickness = 1}, {.area = 3, .gauge_length = 30});
  EXPECT_EQ(mixed.geometry.area, 10);
  EXPECT_EQ(mixed.geometry.gauge_length, 30);
  EXPECT_EQ(mixed.source, "sheet+options+header");
  EXPECT_THAT(mixed.conflicts, testing::Contains(testing::HasSubstr("not 3 mm² from the header")));
  const ResolvedGeometry round = resolve_geometry({.diameter = 2}, {}, {.width = 9, .thickness = 9});
  EXPECT_NEAR(round.geometry.area, std::numbers::pi, 1e-12);
  EXPECT_TRUE(std::isnan(round.geometry.width));
}

}  // namespace
}  // namespace palpate::tensile
