#include "palpate/jobs/tensile_options.h"

#include "palpate/core/error.h"
#include "palpate/jobs/table_options.h"

namespace palpate::jobs {

std::vector<Option> tensile_input_options() {
  using enum Option::Kind;
  std::vector<Option> options = grouped(
      "Specimens",
      {
          {"specimens", path,
           "Sheet (CSV or workbook) of each specimen's dimensions, donor, group, direction, region and "
           "exclusion."},
          {"area", number, "Unloaded cross-section of every specimen, in mm²."},
          {"width", number, "Unloaded width, in mm."},
          {"thickness", number, "Unloaded thickness, in mm."},
          {"diameter", number, "Unloaded diameter, in mm."},
          {"gauge_length", number, "Length between the grips at the start of the pull, in mm."},
          {"strain_from",
           text,
           "Where strain comes from; auto takes an extensometer that follows the pull to its maximum.",
           "auto",
           {"auto", "crosshead", "extensometer"}},
          {"zero_at", number, "Restart strain at this force, in N, and add the slack to the gauge length."},
          {"compression", flag, "The specimens were compressed; strain and stress are given as positive."},
          {"ends_at_failure", flag,
           "The recordings were cut at failure, so a maximum in the last row is the ultimate point."},
          {"smoothing", number,
           "Width of the smoothing window, as a share of the strain over which a curve rises.", "0.1"},
      });
  for (Option& option : table_options()) options.push_back(std::move(option));
  return options;
}

tensile::AnalysisSettings analysis_settings(const Settings& settings) {
  using enum tensile::LoadingSettings::StrainFrom;
  const std::string from = settings.text("strain_from");
  const double smoothing = settings.number("smoothing");
  if (smoothing < 0.02 || smoothing > 0.5)
    throw InputError("--smoothing must be from 0.02 to 0.5, not {}", smoothing);
  if (settings.number("zero_at") < 0)
    throw InputError("--zero-at is the size of a force, and cannot be negative");
  return {.loading = {.measures = {.compression = settings.flag("compression")},
                      .strain_from = from == "auto"        ? automatic
                                     : from == "crosshead" ? crosshead
                                                           : extensometer,
                      .zero_at = settings.number("zero_at")},
          .curve = {.smoothing = smoothing},
          .ends_at_failure = settings.flag("ends_at_failure")};
}

tensile::Geometry geometry_options(const Settings& settings) {
  const tensile::Geometry geometry{settings.positive("area"), settings.positive("width"),
                                   settings.positive("thickness"), settings.positive("diameter"),
                                   settings.positive("gauge_length")};
  const bool has_sides = settings.given("width") && settings.given("thickness");
  if (int{settings.given("area")} + int{settings.given("diameter")} + int{has_sides} > 1) {
    throw InputError("give the cross-section in one way: --area, or --width and --thickness, or --diameter");
  }
  return geometry;
}

}  // namespace palpate::jobs
