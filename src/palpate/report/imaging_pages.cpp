#include "palpate/report/imaging_pages.h"

#include <nlohmann/json.hpp>
#include <span>

#include "palpate/io/map_files.h"
#include "palpate/io/tissue_text.h"
#include "palpate/material/virtual_test.h"
#include "palpate/report/echo_page.h"
#include "palpate/report/law_curves.h"
#include "palpate/report/page.h"
#include "palpate/report/study_data.h"
#include "palpate/report/table_json.h"

namespace palpate::report {
namespace {

/// A mask as the indices at which it turns on and off.
std::vector<std::size_t> switches(const std::vector<bool>& mask) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i <= mask.size(); ++i) {
    if ((i < mask.size() && mask[i]) != (indices.size() % 2 == 1)) indices.push_back(i);
  }
  return indices;
}

Json region_data(const inverse::RegionSummary& region) {
  return {{"name", region.name},         {"mask", switches(region.mask)},
          {"lesion", region.is_lesion},  {"center", region.center},
          {"diameter", region.diameter}, {"mean", region.mean},
          {"low", region.mean_low},      {"high", region.mean_high},
          {"median", region.median},     {"deviation", region.deviation},
          {"ratio", region.ratio},       {"contrastToNoise", region.contrast_to_noise}};
}

Json tissue_data(const inverse::Tissue& tissue, const inverse::Solid& solid) {
  return {{"share", tissue.share},
          {"modulus", material::youngs_modulus(tissue.material)},
          {"compression", tissue.compression},
          {"tension", tissue.tension},
          {"experience", io::experience_text(tissue)},
          {"relaxation", io::relaxation_lines(tissue)},
          {"laws", io::law_lines(tissue, solid.relative)},
          {"verdict", io::verdict_text(tissue, solid.finite_strain)}};
}

Json curves_data(const inverse::PointCurves& curves) {
  return {{"strains", curves.strains},
          {"times", curves.times},
          {"secant", packed(curves.secant_modulus.values)},
          {"relaxation", packed(curves.relaxation_modulus.values)}};
}

/// Lists as they are, maps packed, and tensor fields packed step by step.
Json maps_data(const NamedArrays& maps, std::size_t dimension) {
  Json json = Json::object();
  for (const auto& [name, map] : maps) {
    if (map.rank() != dimension + 2) {
      json[name] = map.rank() < dimension ? Json(map.values) : Json(packed(map.values));
      continue;
    }
    const std::size_t size = map.values.size() / map.shape[0];
    for (const std::size_t step : shown_steps(map.shape[0], size)) {
      json[name].push_back(
          {{"step", step}, {"values", packed(std::span(map.values).subspan(step * size, size))}});
    }
  }
  return json;
}

Json fit_data(const inverse::Study& study, std::size_t acquisition, const inverse::AcquisitionFit& fit) {
  Json json = {{"force", fit.force}, {"travel", fit.travel},     {"gripForce", fit.grip_force.values},
               {"noise", fit.noise}, {"residual", fit.residual}, {"outliers", fit.outlier_fraction}};
  if (!fit.displacement.values.empty())
    json["fitted"] = displacement_data(study, acquisition, fit.displacement);
  return json;
}

}  // namespace

std::string check_page(std::string_view name, const inverse::Study& study,
                       const std::vector<std::string>& warnings, std::string_view problem) {
  return page("Set-up of a study",
              {"imaging_maps.js", "imaging_setup.js", "imaging_mesh.js", "imaging_check.js"},
              {{"name", name}, {"study", study_data(study)}, {"warnings", warnings}, {"problem", problem}});
}

std::string reconstruction_page(std::string_view name, const inverse::Study& study,
                                const inverse::Reconstruction& result,
                                std::span<const ultrasound::Tracking> trackings, std::string_view source) {
  Json data = {{"name", name},
               {"source", source},
               {"relative", result.solid.relative},
               {"converged", result.converged},
               {"rejection", result.rejection},
               {"warnings", result.warnings},
               {"choices", result.choices},
               {"axes", result.axes},
               {"components", io::tensor_component_names(io::map_axis_letters(study))}};
  data["study"] = study_data(study);
  data["laws"] = law_curves(study, result);
  data["echoes"] = echo_data(trackings);
  data["maps"] = maps_data(result.maps, result.axes.size());
  for (const char* list : {"regions", "fits", "history", "tissues"}) data[list] = Json::array();
  data["curves"] = curves_data(result.curves);
  for (const inverse::Tissue& tissue : result.tissues)
    data["tissues"].push_back(tissue_data(tissue, result.solid));
  for (const inverse::RegionSummary& region : result.regions) data["regions"].push_back(region_data(region));
  for (std::size_t index = 0; index < result.fits.size(); ++index) {
    data["fits"].push_back(fit_data(study, index, result.fits[index]));
  }
  for (const inverse::Iteration& iteration : result.history) {
    data["history"].push_back({{"misfit", iteration.misfit}, {"change", iteration.change}});
  }
  return page("Modulus map",
              {"imaging_maps.js", "imaging_setup.js", "imaging_regions.js", "imaging_modulus.js",
               "imaging_law_maps.js", "imaging_tissues.js", "imaging_volume.js", "imaging_fit.js",
               "echoes.js", "imaging_mesh.js", "imaging_uniform.js", "imaging_report.js"},
              data);
}

std::string simulation_page(std::string_view name, const inverse::Study& study, const NamedArrays& truth) {
  return page("Simulated study", {"imaging_maps.js", "imaging_setup.js", "imaging_check.js"},
              {{"name", name},
               {"study", study_data(study)},
               {"warnings", Json::array()},
               {"truth", maps_data(truth, io::map_axis_letters(study).size())}});
}

std::string batch_page(const io::Table& results, const std::vector<bool>& has_page) {
  Json data = table_json(results);
  data["linked"] = has_page;
  return page("Imaging studies", {"imaging_batch.js"}, data);
}

}  // namespace palpate::report
