#include "palpate/tensile/property_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace palpate::tensile {
namespace {

using Table = std::vector<Property>;
using Test = const Analysis&;
using Place = std::function<double(Test)>;

/// A place along the pull, as strain and as displacement.
void add_place(Table& table, const std::string& prefix, const std::string& suffix, const std::string& title,
               const Place& x) {
  table.push_back({prefix + "_strain" + suffix, title + ", strain",
                   [x](Test test) { return test.loading.axes.strain(x(test)); }});
  table.push_back({prefix + "_displacement" + suffix + "_mm", title + ", displacement (mm)",
                   [x](Test test) { return test.loading.axes.displacement(x(test)); }});
}

void add_point(Table& table, const std::string& name, const std::string& title, const Point& (*point)(Test)) {
  const auto add = [&](const char* column, const char* heading, double (*value)(const Axes&, const Point&)) {
    table.push_back(
        {name + column, title + heading, [=](Test test) { return value(test.loading.axes, point(test)); }});
  };
  add("_strain", " strain", [](const Axes& axes, const Point& at) { return axes.strain(at.x); });
  add("_stress_kpa", " stress (kPa)",
      [](const Axes& axes, const Point& at) { return axes.stress(at.x, at.y); });
  add("_tension_n_per_mm", " tension (N/mm)",
      [](const Axes& axes, const Point& at) { return axes.tension(at.x, at.y); });
  add("_energy_kj_per_m3", " energy (kJ/m³)", [](const Axes& axes, const Point& at) {
    return axes.x_is_strain && axes.y_is_stress ? at.area : missing;
  });
  add("_displacement_mm", " displacement (mm)",
      [](const Axes& axes, const Point& at) { return axes.displacement(at.x); });
  add("_force_n", " force (N)", [](const Axes& axes, const Point& at) { return axes.force(at.y); });
  add("_work_mj", " work (mJ)",
      [](const Axes& axes, const Point& at) { return axes.displacement(axes.force(at.area)); });
}

void add_region(Table& table, const std::string& name, const std::string& title, Region Regions::* region) {
  table.push_back({name + "_modulus_kpa", title + " modulus (kPa)",
                   [=](Test test) { return (test.regions.*region).modulus; }});
  table.push_back({name + "_stiffness_n_per_mm", title + " stiffness (N/mm)", [=](Test test) {
                     return test.loading.axes.force((test.regions.*region).line.slope) /
                            test.loading.axes.mm_per_x;
                   }});
}

void add_yield(Table& table) {
  add_point(table, "yield", "Yield", [](Test test) -> const Point& { return test.yield; });
  add_place(table, "yield", "_low", "Start of the yield interval", [](Test test) { return test.choice.low; });
  add_place(table, "yield", "_high", "End of the yield interval", [](Test test) { return test.choice.high; });
  add_place(table, "yield", "_second", "Second yield candidate",
            [](Test test) { return test.choice.second; });
  for (const Rule& rule : rules()) {
    std::string suffix = fmt::format("_{}", rule.name);
    std::ranges::replace(suffix, '-', '_');
    add_place(table, "yield", suffix, std::string(rule.title),
              [&rule](Test test) { return test.picks.of(rule.name); });
  }
}

void add_tangents(Table& table, const AnalysisSettings& settings) {
  std::size_t index = 0;
  const auto add = [&](const std::string& name, const std::string& place) {
    table.push_back(
        {"tangent_modulus_kpa_at_" + name, fmt::format("Tangent modulus at {} (kPa)", place),
         [i = index++](Test test) { return i < test.tangents.size() ? test.tangents[i] : missing; }});
  };
  for (const double strain : settings.tangent_strains)
    add(fmt::format("strain_{}", strain), fmt::format("strain {}", strain));
  for (const double stress : settings.tangent_stresses)
    add(fmt::format("{}_kpa", stress), fmt::format("{} kPa", stress));
}

void add_events(Table& table) {
  const auto count = [](Test test, std::size_t size) {
    return test.curve.empty() ? missing : static_cast<double>(size);
  };
  table.push_back(
      {"tears", "Tears before the maximum", [=](Test test) { return count(test, test.tears.size()); }});
  add_place(table, "first_tear", "", "First tear",
            [](Test test) { return test.tears.empty() ? missing : test.tears.front().strain; });
  table.push_back({"cycles", "Cycles", [=](Test test) { return count(test, test.cycles.size()); }});
  const auto last_cycle = [](Test test) { return test.cycles.empty() ? Cycle{} : test.cycles.back(); };
  table.push_back(
      {"hysteresis", "Hysteresis of the last cycle", [=](Test test) { return last_cycle(test).hysteresis; }});
  table.push_back(
      {"softening", "Softening by the last cycle", [=](Test test) { return last_cycle(test).softening; }});
  add_place(table, "set", "", "Set after the last cycle", [=](Test test) { return last_cycle(test).set; });
  const auto first_hold = [](Test test) {
    return test.relaxations.empty() ? Relaxation{} : test.relaxations.front();
  };
  table.push_back({"relaxed_fraction", "Share relaxed in the first hold",
                   [=](Test test) { return first_hold(test).relaxed; }});
  table.push_back({"relaxation_half_time_s", "Relaxation half-time (s)",
                   [=](Test test) { return first_hold(test).half_time; }});
}

double slack(Test test) {
  const Loading& loading = test.loading;
  return std::isnan(loading.removed_slack) ? loading.axes.displacement(std::max(test.curve.slack, 0.0))
                                           : loading.removed_slack;
}

}  // namespace

std::vector<Property> property_table(const AnalysisSettings& settings) {
  Table table = {
      {"slack_mm", "Slack (mm)", slack},
      {"slack_strain", "Slack in the strain",
       [](Test test) { return test.loading.axes.strain(std::max(test.curve.slack, 0.0)); }},
      {"preload_n", "Preload (N)", [](Test test) { return test.loading.axes.force(test.curve.preload); }},
      {"strain_rate_per_s", "Nominal strain rate (1/s)",
       [](Test test) { return test.loading.axes.x_is_strain ? test.rate : missing; }},
      {"speed_mm_per_s", "Speed (mm/s)",
       [](Test test) { return test.loading.axes.displacement(test.rate); }}};
  add_yield(table);
  add_point(table, "ultimate", "Ultimate", [](Test test) -> const Point& { return test.ultimate; });
  add_point(table, "rupture", "Rupture", [](Test test) -> const Point& { return test.rupture; });
  table.push_back({"highest_strain", "Strain at the highest stress",
                   [](Test test) { return test.loading.axes.strain(test.highest.x); }});
  table.push_back({"highest_stress_kpa", "Highest stress (kPa)",
                   [](Test test) { return test.loading.axes.stress(test.highest.x, test.highest.y); }});
  add_region(table, "toe", "Toe", &Regions::toe);
  add_region(table, "linear", "Linear", &Regions::linear);
  add_point(table, "transition", "Transition",
            [](Test test) -> const Point& { return test.regions.transition; });
  add_tangents(table, settings);
  add_events(table);
  return table;
}

}  // namespace palpate::tensile
