#include "palpate/io/tracking_files.h"

#include <algorithm>
#include <functional>
#include <map>

#include "palpate/io/displacement_file.h"
#include "palpate/io/npy.h"
#include "palpate/io/zip_archive.h"
#include "palpate/ultrasound/acquisition.h"

namespace palpate::io {

using ultrasound::Step;

namespace {

/// [step, z, x], with NaN for a dropped frame.
Array stacked(const ultrasound::Tracking& tracking, const ultrasound::Grid& grid,
              ultrasound::Image (*image_of)(const Step&)) {
  Array array = Array::filled(
      {tracking.steps.size(), static_cast<std::size_t>(grid.z.count), static_cast<std::size_t>(grid.x.count)},
      missing);
  array.storage = Array::Storage::float32;
  for (std::size_t step = 0; step < tracking.steps.size(); ++step)
    std::ranges::copy(image_of(tracking.steps[step]).values, &array.values[step * grid.size()]);
  return array;
}

}  // namespace

/// One array is made at a time, so that a long sequence takes little more memory than its result.
void write_tracking_npz(const Path& path, const ultrasound::Tracking& tracking) {
  std::map<std::string, std::function<Array()>> makers;
  const auto add_list = [&](const std::string& name, const std::vector<double>& values) {
    if (!values.empty()) makers[name] = [values] { return Array::vector(values); };
  };
  const auto add = [&](const std::string& name, ultrasound::Image (*image_of)(const Step&)) {
    const ultrasound::Grid grid = name.starts_with(measured_prefix) ? tracking.patches : tracking.cells;
    makers[name] = [&tracking, grid, image_of] { return stacked(tracking, grid, image_of); };
  };
  add_list("x", places(tracking.cells.x));
  add_list("z", places(tracking.cells.z));
  add("axial", [](const Step& step) { return step.fitted.motion.axial; });
  add("lateral", [](const Step& step) { return step.fitted.motion.lateral; });
  add("axial_variance", [](const Step& step) { return step.fitted.variance.axial; });
  add("lateral_variance", [](const Step& step) { return step.fitted.variance.lateral; });
  add("strain", [](const Step& step) { return axial_strain(step.fitted.motion.axial); });
  add("correlation", [](const Step& step) { return step.correlation; });
  add_list("force", tracking.force);
  add_list("time", tracking.time);
  add_list("measured_x", places(tracking.patches.x));
  add_list("measured_z", places(tracking.patches.z));
  add("measured_axial", [](const Step& step) { return step.measured.motion.axial; });
  add("measured_lateral", [](const Step& step) { return step.measured.motion.lateral; });
  add("measured_axial_variance", [](const Step& step) { return step.measured.variance.axial; });
  add("measured_lateral_variance", [](const Step& step) { return step.measured.variance.lateral; });
  add_list("measured_checksum", {grid_checksum([&](const std::string& name) { return makers.at(name)(); })});
  std::map<std::string, std::function<std::string()>> members;
  for (const auto& maker : makers)
    members[maker.first + ".npy"] = [&maker] { return npy_bytes(maker.second()); };
  write_zip(path, members);
}

Table frames_table(const ultrasound::Tracking& tracking) {
  Table table{.headings = {"frame", "status", "time_s", "force_n", "compression", "measured_against",
                           "correlation", "coverage"}};
  for (std::size_t index = 0; index < tracking.steps.size(); ++index) {
    const Step& step = tracking.steps[index];
    const auto of = [&](const std::vector<double>& series) {
      return series.empty() ? missing : series[index];
    };
    const auto if_kept = [&](double value) { return step.dropped ? missing : value; };
    table.rows.push_back({static_cast<double>(index + 1), step.dropped ? "dropped" : "ok", of(tracking.time),
                          of(tracking.force), step.compression, if_kept(static_cast<double>(step.partner)),
                          if_kept(positive_median(step.correlation)), if_kept(step.coverage)});
  }
  return table;
}

}  // namespace palpate::io
