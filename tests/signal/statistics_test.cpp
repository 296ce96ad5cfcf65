// Constants are SciPy's results for the same values.
#include "palpate/signal/statistics.h"

#include <gmock/gmock.h>

#include <cmath>

#include "palpate/core/random.h"
#include "palpate/signal/distributions.h"
#include "palpate/signal/hypothesis.h"

namespace palpate::signal {
namespace {

const std::vector<double> a = {2.1, 3.4, 1.9, 5.6, 4.4, 3.9, 9.2, 2.8};
const std::vector<double> b = {2.9, 3.1, 2.8, 7.0, 4.1, 5.5, 9.9, 4.0};

TEST(Statistics, AgreeWithSciPy) {
  EXPECT_NEAR(standard_deviation(a), 2.371821180925264, 1e-12);
  EXPECT_NEAR(quantile(a, 0.3), 2.86, 1e-12);
  EXPECT_NEAR(mad_scale(a), 1.7791226622067222, 1e-12);
  EXPECT_NEAR(skewness(a), 1.2301145088713668, 1e-12);
  EXPECT_NEAR(kurtosis(a), 3.5923361785147248, 1e-12);
  EXPECT_NEAR(correlation(a, b), 0.9573350947881587, 1e-12);
  EXPECT_NEAR(correlation_p(correlation(a, b), a.size()), 0.00018799694770148804, 1e-12);
  EXPECT_NEAR(student_quantile(0.975, 4.5), 2.6589123472044034, 1e-9);
  EXPECT_NEAR(fisher_quantile(0.9, 3.5, 12), 2.5363372097357137, 1e-9);
}

TEST(Statistics, OfTooFewValuesAreMissing) {
  EXPECT_TRUE(std::isnan(median({})));
  EXPECT_TRUE(std::isnan(standard_deviation(std::vector{1.0})));
  EXPECT_TRUE(std::isnan(student_quantile(0.975, 0)));
  EXPECT_TRUE(std::isnan(compare_means(std::vector{1.0, missing}, std::vector{2.0, 3.0}).p));
}

TEST(CompareMeans, IsThePairedTestWhenAllArePaired) {
  const MeanDifference test = compare_means(a, b);
  EXPECT_NEAR(test.t, 2.966291064876177, 1e-10);
  EXPECT_NEAR(test.p, 0.020917496183097975, 1e-10);
  EXPECT_NEAR(test.low, 0.15212603891296872, 1e-8);
}

TEST(CompareMeans, IsWelchsTestWhenNoneIsPaired) {
  std::vector<double> first = a;
  first.resize(a.size() + 5, missing);
  std::vector<double> second(a.size(), missing);
  second.insert(second.end(), b.begin(), b.begin() + 5);
  const MeanDifference test = compare_means(first, second);
  EXPECT_NEAR(test.freedom, 10.487964526211227, 1e-10);
  EXPECT_NEAR(test.p, 0.8771112652434254, 1e-10);
}

TEST(CompareMeans, KeepsItsLevelWhenSomeArePaired) {
  Random random(1);
  constexpr int trials = 4000;
  int rejected = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> first;
    std::vector<double> second;
    for (int donor = 0; donor < 18; ++donor) {
      const double shared = 1.5 * random.normal();
      first.push_back(donor < 14 ? shared + random.normal() : missing);
      second.push_back(donor >= 4 ? shared + 2 * random.normal() : missing);
    }
    rejected += compare_means(first, second).p < 0.05 ? 1 : 0;
  }
  EXPECT_NEAR(static_cast<double>(rejected) / trials, 0.05, 0.012);
}

TEST(Holm, StepsDownAndPassesOverMissingValues) {
  EXPECT_THAT(holm_adjusted(std::vector{0.04, missing, 0.01, 0.03}),
              testing::Pointwise(testing::NanSensitiveDoubleNear(1e-12), {0.06, missing, 0.03, 0.06}));
}

}  // namespace
}  // namespace palpate::signal
