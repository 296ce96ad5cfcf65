#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "palpate/inverse/predict.h"

namespace palpate::inverse {
namespace {

double punch_force(const Body& body, const Probe& probe, double cell_size) {
  return predict(body, box_lines(body, {&probe, 1}, cell_size),
                 {{material::isotropic_solid(10, body.poisson)}}, {probe, {1}}, {})
      .force[0];
}

TEST(Box, ACoarseMeshGivesThePunchItsStiffness) {
  using enum material::StressState;
  for (const auto model : {plane_stress, plane_strain}) {
    for (const Contact contact : {Contact::sliding, Contact::bonded}) {
      const Body body{.size = {40, 20}, .model = model, .base = Contact::sliding};
      const Probe probe{{20}, {13.4}, contact};
      EXPECT_NEAR(punch_force(body, probe, 1) / punch_force(body, probe, 0.2), 1, 0.005);
    }
  }
}

TEST(Box, APunchBetweenTheLinesKeepsItsStiffness) {
  const Body body{.size = {16, 14, 6}, .model = material::StressState::solid};
  const auto force_on = [&](const Probe& meshed, const Probe& pressing) {
    return predict(body, box_lines(body, {&meshed, 1}, 1), {{material::isotropic_solid(10, body.poisson)}},
                   {pressing, {1}}, {})
        .force[0];
  };
  const Probe aligned{{8, 7}, {12, 4.3}};
  for (const double width : {4.9, 5.3, 5.7}) {
    const Probe probe{{8, 7}, {12, width}};
    EXPECT_NEAR(force_on(aligned, probe) / force_on(probe, probe), 1, 0.025) << width;
  }
}

TEST(Box, LinesLieOnImagePlanesAndSpanTheBody) {
  const Body body{.size = {30, 40, 20}, .model = material::StressState::solid};
  for (const auto& planes : {std::vector{11.1, 17.3, 31.7}, {0.0, 40.0}, {5.0, 20.0, 34.6}}) {
    std::vector<Probe> probes;
    probes.reserve(planes.size());
    for (const double y : planes) probes.push_back({{15, y}, {20, 10}});
    const std::vector<double> lines =
        box_lines(body, probes, 2, Extent{{5, planes.front(), 0}, {25, planes.back(), 20}})[1];
    EXPECT_EQ(lines.front(), 0);
    EXPECT_EQ(lines.back(), 40);
    for (std::size_t i = 1; i < lines.size(); ++i) EXPECT_GE(lines[i] - lines[i - 1], 0.9);
    for (const double y : planes) EXPECT_EQ(std::ranges::count(lines, y), 1) << y;
  }
}

}  // namespace
}  // namespace palpate::inverse
