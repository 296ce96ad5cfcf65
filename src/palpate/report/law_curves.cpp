#include "palpate/report/law_curves.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "palpate/material/measured_test.h"
#include "palpate/material/virtual_test.h"

namespace palpate::report {
namespace {

using material::Mode;

constexpr int curve_points = 40;

/// The strain, between 0 and `end`, at which a test is distorted this far.
double strain_at(Mode mode, double distortion, double end) {
  double start = 0;
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (start + end) / 2;
    (material::distortion(mode, middle) < distortion ? start : end) = middle;
  }
  return start;
}

Json curve_data(const material::Material& material, Mode mode, double direction, double from, double to) {
  Json json = {{"mode", material::mode_name(mode)}, {"direction", direction}};
  // Each side starts from rest.
  for (const double end : {from, to}) {
    material::Loading loading{.mode = mode, .direction = direction};
    for (int point = 0; point <= curve_points; ++point) loading.strain.push_back(end * point / curve_points);
    json["sides"].push_back(
        {{"strain", loading.strain}, {"stress", material::virtual_test(material, loading).stress}});
  }
  return json;
}

}  // namespace

Json law_curves(const inverse::Study& study, const inverse::Reconstruction& result) {
  Json laws = Json::array();
  if (!study.uniform || !result.solid.finite_strain || !result.rejection.empty()) return laws;
  for (const inverse::Tissue& tissue : result.tissues) {
    Json& law = laws.emplace_back();
    const double reached = std::max(material::distortion(Mode::uniaxial, tissue.compression),
                                    material::distortion(Mode::uniaxial, tissue.tension));
    for (int direction = 0; direction < (study.fiber_families > 0 ? 180 : 1); direction += 45)
      law["uniaxial"].push_back(
          curve_data(tissue.material, Mode::uniaxial, direction, tissue.compression, tissue.tension));
    for (const Mode mode : {Mode::equibiaxial, Mode::pure_shear, Mode::simple_shear})
      law["others"].push_back(curve_data(tissue.material, mode, 0, 0, strain_at(mode, reached, 10)));
  }
  return laws;
}

}  // namespace palpate::report
