#include "palpate/report/tensile_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "palpate/report/page.h"
#include "palpate/report/table_json.h"

namespace palpate::report {
namespace {

using tensile::Findings;
using tensile::Result;

/// Named lists of numbers as one packed string: each list's length, then its values. `readLists` in
/// web/tensile_data.js reverses it, and holds the names.
std::string packed_lists(std::initializer_list<std::vector<double>> lists) {
  std::vector<double> all;
  for (const std::vector<double>& list : lists) {
    all.push_back(static_cast<double>(list.size()));
    all.insert(all.end(), list.begin(), list.end());
  }
  return packed(all);
}

std::string drawing(const Result& result) {
  const tensile::Analysis& test = result.analysis;
  const tensile::Sketch& sketch = result.sketch;
  const tensile::Axes& axes = test.loading.axes;
  const auto point = [](const tensile::Point& at) { return std::vector{at.x, at.y}; };
  const auto region = [](const tensile::Region& of) {
    return std::vector{of.from_x, of.to_x, of.line.intercept, of.line.slope};
  };
  std::vector<double> picks;
  for (const tensile::Rule& rule : tensile::rules()) picks.push_back(test.picks.of(rule.name));
  std::vector<double> tears;
  tears.reserve(test.tears.size());
  for (const tensile::Tear& tear : test.tears) tears.push_back(tear.strain);
  return packed_lists({{axes.x_is_strain ? 1.0 : 0, axes.y_is_stress ? 1.0 : 0, sketch.has_time ? 1.0 : 0,
                        axes.mm_per_x, axes.newtons_per_y, test.curve.preload},
                       sketch.x,
                       sketch.y,
                       sketch.smooth_x,
                       sketch.smooth_y,
                       sketch.slope,
                       sketch.history_clock,
                       sketch.history_x,
                       sketch.history_y,
                       point(test.yield),
                       point(test.ultimate),
                       point(test.rupture),
                       point(test.regions.transition),
                       {test.choice.low, test.choice.high, test.choice.second},
                       region(test.regions.toe),
                       region(test.regions.linear),
                       {test.picks.steepest.intercept, test.picks.steepest.slope},
                       picks,
                       tears,
                       result.values});
}

Json test_row(const Result& result) {
  const tensile::Geometry& geometry = result.geometry.geometry;
  const tensile::Analysis& test = result.analysis;
  return Json::array({result.specimen, name(test.status), test.needs_review(), result.sheet.excluded,
                      result.sheet.exclusion_reason, result.sheet.group, result.sheet.donor, result.message(),
                      test.choice.source, result.channels, result.rows, geometry.area,
                      test.loading.gauge_length, result.geometry.source, test.loading.strain_source,
                      drawing(result)});
}

Json groups_json(const tensile::GroupResults& results) {
  Json groups = Json::array();
  for (const tensile::Group& group : results.groups) {
    const auto& [x, y, low, high] = group.curve;
    groups.push_back({{"within", group.stratum},
                      {"label", group.label},
                      {"members", group.members},
                      {"x", x},
                      {"y", y},
                      {"low", low},
                      {"high", high}});
  }
  return {{"compare", results.settings.compare},
          {"inStress", results.in_stress},
          {"properties", results.properties},
          {"groups", std::move(groups)}};
}

}  // namespace

std::size_t sketch_points(std::size_t tests) {
  return std::clamp<std::size_t>(400'000 / std::max<std::size_t>(tests, 1), 64, 1000);
}

std::string tensile_report(const Findings& findings, std::span<const io::Table> details,
                           std::string_view methods) {
  const tensile::AnalysisSettings& settings = findings.settings;
  const tensile::Measures& measures = settings.loading.measures;
  Json data = {{"cauchy", measures.cauchy_stress},    {"trueStrain", measures.true_strain},
               {"compression", measures.compression}, {"picksOnCauchy", settings.curve.cauchy},
               {"offset", settings.rules.offset},     {"methods", methods},
               {"warnings", findings.warnings},       {"comparison", groups_json(findings.groups)}};
  for (const tensile::Rule& rule : tensile::rules()) {
    data["rules"].push_back({{"name", rule.name}, {"title", rule.title}, {"definition", rule.definition}});
  }
  for (const tensile::Property& property : findings.properties)
    data["properties"].push_back({{"name", property.name}, {"title", property.title}});
  for (const io::Table& table : details) {
    if (table.name != "tears" && table.name != "mean_curves") data["tables"][table.name] = table_json(table);
  }
  Json& tests = data["tests"] = Json::array();
  for (const Result& result : findings.results) tests.push_back(test_row(result));
  return page("Tensile tests", {"tensile_data.js", "tensile_curve.js", "tensile_groups.js", "tensile.js"},
              data);
}

}  // namespace palpate::report
