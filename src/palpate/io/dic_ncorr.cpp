#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/io/dic_export.h"
#include "palpate/io/foreign_reader.h"
#include "palpate/io/quantities.h"
#include "palpate/io/temporary_file.h"
#include "palpate/io/variable_files.h"

namespace palpate::io {
namespace {

/// A field of one image's displacements; null if there is none.
const StoredArray* field_of(const Variables& variables, std::string_view field, std::size_t image) {
  const std::string name = fmt::format("data_dic_save.displacements.{}", field);
  const StoredArray* numbered = find_variable(variables, fmt::format("{}{{{}}}", name, image + 1));
  return numbered != nullptr || image > 0 ? numbered : find_variable(variables, name);
}

double pixel_size(double calibration, const DicOptions& options) {
  if (!std::isnan(options.pixel_size)) return options.pixel_size;
  if (calibration == 1)
    throw InputError("is in pixels; give their size in mm, as in dic = {{ pixel_size = 0.02 }}");
  if (!options.unit.empty()) return calibration * required_unit_factor(options.unit, Dimension::length);
  throw InputError("has {:g} units to a pixel; name the unit, as in dic = {{ unit = \"mm\" }}", calibration);
}

/// The "ref" fields are totals at reference positions, even where Ncorr updated its reference image.
DicFrame read_frame(const Variables& variables, std::size_t image, double calibration, double stride) {
  const StoredArray* across = field_of(variables, "plot_u_ref_formatted", image);
  const StoredArray* down = field_of(variables, "plot_v_ref_formatted", image);
  // Ncorr's own regions are objects, which only MATLAB can open. Its ports write them as structures.
  const StoredArray* region = field_of(variables, "roi_ref_formatted.mask", image);
  if (down == nullptr || across->shape.size() != 2 || down->shape != across->shape ||
      (region != nullptr && region->shape != across->shape))
    throw InputError("the fields of image {} differ in shape; save the analysis from Ncorr again", image + 1);
  const std::vector<double> u = across->list(), v = down->list();
  const std::vector<double> mask = region != nullptr ? region->list() : std::vector<double>(u.size(), 1);
  const std::size_t rows = across->written_shape()[0], columns = across->written_shape()[1];
  DicFrame frame;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t index = across->reversed ? column * rows + row : row * columns + column;
      // Ncorr leaves zeros outside its region, and where the correlation is worse than the user's cut-off.
      if ((u[index] == 0 && v[index] == 0) || mask[index] == 0 || !std::isfinite(u[index] + v[index]))
        continue;
      frame.positions.push_back({stride * static_cast<double>(column), stride * static_cast<double>(row), 0});
      frame.displacements.push_back({u[index] / calibration, v[index] / calibration, 0});
    }
  }
  const StoredArray* before_cut_off = field_of(variables, "plot_u_dic", image);
  const std::size_t tried = std::ranges::count_if(before_cut_off != nullptr ? before_cut_off->list() : u,
                                                  [](double value) { return value != 0; });
  frame.failed = tried - std::min(tried, frame.positions.size());
  return frame;
}

}  // namespace

DicExport read_ncorr(std::string_view bytes, const DicOptions& options) {
  const ForeignReader foreign;
  const TemporaryFile file;
  write_bytes(file.name, bytes, false);
  const Variables variables = mat_variables(file.name, Masks::included);
  // The spacing is the number of pixels between subsets.
  const double stride = stored_number(variables, "data_dic_save.dispinfo.spacing") + 1;
  if (!(stride >= 1 && std::isfinite(stride)))
    throw InputError("holds no analysis by Ncorr (data_dic_save); save one with its File > Save Data");
  const double calibration = stored_number(variables, "data_dic_save.dispinfo.pixtounits");
  if (!(calibration > 0) || field_of(variables, "plot_u_ref_formatted", 0) == nullptr)
    throw InputError(
        "its displacements are not formatted; run Analysis > Format Displacements in Ncorr, and save again");
  DicExport result{
      .in_pixels = true, .y_down = true, .millimetres_per_unit = pixel_size(calibration, options)};
  for (std::size_t image = 0; field_of(variables, "plot_u_ref_formatted", image) != nullptr; ++image)
    result.frames.push_back(read_frame(variables, image, calibration, stride));
  return result;
}

}  // namespace palpate::io
