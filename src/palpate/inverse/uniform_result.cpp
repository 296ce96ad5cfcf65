#include "palpate/inverse/uniform_result.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/describe.h"
#include "palpate/material/expression.h"
#include "palpate/material/parameters.h"
#include "palpate/material/virtual_test.h"

namespace palpate::inverse {
namespace {

/// One end of the intervals, on the map and for each region's mean.
void add_end(const std::vector<Reach>& intervals, double Reach::* end, const std::string& name,
             double RegionSummary::* of_region, Reconstruction& result) {
  std::vector<double> factors = result.maps.at("tissue").values;
  for (double& label : factors) label = label < 0 ? 1 : intervals[static_cast<std::size_t>(label)].*end;
  std::vector<double>& map = (result.maps[name] = result.maps.at("youngs_modulus")).values;
  std::ranges::transform(map, factors, map.begin(), std::multiplies<>());
  for (RegionSummary& region : result.regions) {
    double sum = 0;
    for (std::size_t point = 0; point < factors.size(); ++point)
      sum += region.mask[point] ? factors[point] : 0;
    region.*of_region = region.mean * sum / static_cast<double>(std::ranges::count(region.mask, true));
  }
}

}  // namespace

Reconstruction describe_laws(const Study& study, const Laws& laws, const Fit& fit,
                             const std::vector<Reach>& intervals) {
  Reconstruction result = describe(study, {.solid = solid_of(fit.problem(), laws),
                                           .fit = &fit,
                                           .posterior = nullptr,
                                           .tissue_of_cell = laws.part_of_cell});
  std::erase_if(result.regions, [](const RegionSummary& region) { return region.is_lesion; });
  if (!result.solid.relative) {
    add_end(intervals, &Reach::low, "youngs_modulus_low", &RegionSummary::mean_low, result);
    add_end(intervals, &Reach::high, "youngs_modulus_high", &RegionSummary::mean_high, result);
  }
  for (std::size_t part = 0; part < laws.materials.size(); ++part) {
    const std::string whose = laws.materials.size() > 1 ? fmt::format(" of tissue {}", part) : "";
    if (std::isnan(study.body->poisson))
      result.choices.emplace_back("Poisson's ratio" + whose, material::poissons_ratio(laws.materials[part]));
    for (const double angle : material::fiber_angles(laws.materials[part]))
      result.choices.emplace_back("Fibre angle" + whose + " (degrees from x)", angle);
  }
  return result;
}

}  // namespace palpate::inverse
