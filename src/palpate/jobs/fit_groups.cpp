#include "palpate/jobs/fit_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "palpate/core/error.h"
#include "palpate/io/test_names.h"

namespace palpate::jobs {
namespace {

using material::MeasuredTest;
using material::Mode;
using Members = std::vector<FitSpecimen*>;

std::string joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " "));
}

bool is_donors_strip(const FitSpecimen& specimen) {
  return !specimen.sheet.donor.empty() && !specimen.sheet.direction.empty();
}

std::string key_of(const FitSpecimen& specimen, std::string_view by) {
  const tensile::Specimen& sheet = specimen.sheet;
  if (by == "all") return "";
  if (by == "specimen") return specimen.test.name;
  if (by == "group" || by == "donor") {
    if ((by == "group" ? sheet.group : sheet.donor).empty()) {
      throw InputError("--fit-by {0} needs a sheet (--specimens) that gives the {0} of '{1}'", by,
                       specimen.test.name);
    }
    return joined({by == "donor" ? sheet.donor : "", sheet.group, sheet.region});
  }
  return is_donors_strip(specimen) ? joined({sheet.donor, sheet.group, sheet.region})
                                   : specimen.material_name;
}

/// Strips that were tested alike differ as pieces of tissue do, and one law through them all describes none.
/// So a set takes the first strip of each kind, the next set the second, and so on.
std::vector<Members> without_repeats(const Members& members) {
  std::vector<Members> sets;
  std::map<std::tuple<std::string, Mode, bool, bool>, std::size_t> seen;
  for (FitSpecimen* member : members) {
    const material::Loading& loading = member->test.loading;
    const std::size_t turn = seen[{fmt::format("{}", io::direction_named(member->sheet.direction)),
                                   loading.mode, loading.strain.back() < 0, loading.time.empty()}]++;
    sets.resize(std::max(sets.size(), turn + 1));
    sets[turn].push_back(member);
  }
  return sets;
}

using Groups = std::vector<std::pair<std::string, Members>>;

Groups groups_of(std::vector<FitSpecimen>& specimens, std::string_view by) {
  Groups keyed;
  std::map<std::string, std::size_t> places;
  for (FitSpecimen& specimen : specimens) {
    const auto [place, is_new] = places.emplace(key_of(specimen, by), keyed.size());
    if (is_new) keyed.emplace_back(place->first.empty() ? "material" : place->first, Members());
    keyed[place->second].second.push_back(&specimen);
  }
  Groups groups;
  for (const auto& [name, members] : keyed) {
    const std::vector<Members> sets = by == "auto" && is_donors_strip(*members[0])
                                          ? without_repeats(members)
                                          : std::vector<Members>{members};
    for (const Members& set : sets) {
      std::vector<std::string> names;
      for (const FitSpecimen* member : set) names.push_back(member->test.name);
      groups.emplace_back(sets.size() == 1 ? name : fmt::format("{}", fmt::join(names, "+")), set);
    }
  }
  return groups;
}

/// With one direction, x is that direction.
void settle_directions(const Members& members) {
  for (FitSpecimen* member : members) {
    if (!member->sheet.direction.empty())
      member->test.loading.direction = io::direction_named(member->sheet.direction);
  }
  const auto label = [](const FitSpecimen* member) {
    const double direction = member->test.loading.direction;
    return std::isnan(direction) ? member->sheet.direction : fmt::format("{}", direction);
  };
  std::vector<std::string> labels;
  for (const FitSpecimen* member : members) {
    if (!label(member).empty()) labels.push_back(label(member));
  }
  const bool has_one = labels.empty() || std::ranges::count(labels, labels[0]) == std::ssize(labels);
  for (FitSpecimen* member : members) {
    if (has_one) member->test.loading.direction = 0;
    if (std::isfinite(member->test.loading.direction)) continue;
    throw InputError(
        "the direction of '{}' is not known; give it in degrees, or as circumferential or longitudinal, in "
        "the sheet or with --direction",
        member->test.name);
  }
}

void require_modes(const Members& members) {
  const auto unnamed = std::ranges::find_if(members, &FitSpecimen::mode_is_assumed);
  const auto is_other = [](const FitSpecimen* member) {
    return member->test.loading.mode == Mode::equibiaxial || member->test.loading.mode == Mode::pure_shear;
  };
  if (unnamed != members.end() && std::ranges::any_of(members, is_other)) {
    throw InputError("nothing says which kind of test '{}' is; give --mode, once for each PATH",
                     (*unnamed)->test.name);
  }
}

/// Tension and compression count as two tests, so that the larger stresses do not drown the smaller.
std::vector<MeasuredTest> by_sign(MeasuredTest test) {
  const auto [lowest, highest] = std::ranges::minmax(test.loading.strain);
  if (test.loading.mode == Mode::simple_shear || !test.loading.time.empty() ||
      std::min(-lowest, highest) < (highest - lowest) / 10) {
    return {std::move(test)};
  }
  std::vector<MeasuredTest> parts;
  for (const double sign : {1, -1}) {
    MeasuredTest& part =
        parts.emplace_back(MeasuredTest{test.name + (sign > 0 ? " (tension)" : " (compression)"),
                                        {test.loading.mode, {}, {}, test.loading.direction}});
    for (std::size_t row = 0; row < test.stress.size(); ++row) {
      if (sign * test.loading.strain[row] < 0) continue;
      part.loading.strain.push_back(test.loading.strain[row]);
      part.stress.push_back(test.stress[row]);
    }
    if (part.stress.size() < 3) return {std::move(test)};
  }
  return parts;
}

void summarise_warnings(FitInputs& inputs) {
  std::map<std::string, std::vector<std::string>> concerned;
  for (const FitSpecimen& specimen : inputs.specimens) {
    for (const std::string& warning : specimen.warnings) concerned[warning].push_back(specimen.test.name);
  }
  for (const auto& [warning, names] : concerned) {
    inputs.warnings.push_back(fmt::format(
        "'{}'{} {}", names[0],
        names.size() == 1 ? " has" : fmt::format(" and {} more have", names.size() - 1), warning));
  }
}

/// The tissues of one file need not repeat its name.
void shorten_names(std::vector<material::TissueFit>& tissues) {
  const std::string prefix = tissues[0].name.substr(0, tissues[0].name.find('#')) + "#";
  if (std::ranges::all_of(
          tissues, [&](const material::TissueFit& tissue) { return tissue.name.starts_with(prefix); })) {
    for (material::TissueFit& tissue : tissues) tissue.name.erase(0, prefix.size());
  }
}

}  // namespace

std::vector<material::TissueFit> group_specimens(FitInputs& inputs, std::string_view by) {
  summarise_warnings(inputs);
  std::vector<material::TissueFit> tissues;
  for (const auto& [name, members] : groups_of(inputs.specimens, by)) {
    try {
      require_modes(members);
      settle_directions(members);
    } catch (const InputError& error) {
      inputs.failures.push_back(name + ": " + error.what());
      continue;
    }
    material::TissueFit& tissue = tissues.emplace_back(material::TissueFit{name});
    for (FitSpecimen* member : members) {
      for (MeasuredTest& test : by_sign(std::move(member->test))) {
        tissue.tests.push_back(std::move(test));
        tissue.sources.push_back(member->source);
      }
    }
  }
  if (!tissues.empty()) shorten_names(tissues);
  return tissues;
}

}  // namespace palpate::jobs
