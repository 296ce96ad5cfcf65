#include "palpate/jobs/simulate.h"

#include <map>

#include "palpate/core/error.h"
#include "palpate/io/displacement_file.h"
#include "palpate/io/material_file.h"
#include "palpate/io/npz.h"
#include "palpate/io/scene_file.h"
#include "palpate/io/study_writer.h"
#include "palpate/jobs/earlier_run.h"
#include "palpate/jobs/simulate_tensile.h"
#include "palpate/report/contents_page.h"
#include "palpate/report/imaging_pages.h"
#include "palpate/simulate/echoes.h"
#include "palpate/simulate/experiment.h"
#include "palpate/simulate/truth.h"

namespace palpate::jobs {
namespace {

namespace fs = std::filesystem;

/// A simulation's files have the names of real measurements and of files that people write.
void protect_other_files(const io::OutputFolder& output) {
  std::map<io::Path, std::uint32_t> earlier;
  for (const auto& [name, checksum] : earlier_outputs(output.path(), "simulate")) earlier[name] = checksum;
  for (const auto& [name, checksum] : output.files()) {
    if (name == "report.html" || !fs::exists(output.path() / name)) continue;
    if (!output.holds({name, earlier.contains(name) ? earlier[name] : checksum})) {
      throw InputError(
          "{}: would be overwritten, and is not as a simulation left it; move it, or choose another --out",
          (output.path() / name).string());
    }
  }
}

/// The reference frame comes first, without force and at time 0.
NamedArrays echo_arrays(const simulate::Scene& scene, std::size_t press, const inverse::Acquisition& exact) {
  NamedArrays arrays;
  arrays["rf"] = simulate::simulate_echoes(scene, press, exact.displacements);
  for (auto [name, series] : {std::pair("force", exact.force), {"time", exact.time}}) {
    series.insert(series.begin(), 0);
    if (series.size() > 1) arrays[name] = Array::vector(series);
  }
  return arrays;
}

/// Each returns a line that says what to do next.
std::string write_experiment(const simulate::Scene& scene, const io::Path& name, Run& run) {
  io::OutputFolder& output = run.output();
  NamedArrays truth = within(name.string(), [&] { return simulate::true_maps(scene); });
  const inverse::Study study =
      within(name.string(), [&] { return simulate::run_experiment(scene, run.console.progress); });
  run.finish_stage("simulate");
  std::map<std::size_t, ultrasound::Scan> scans;
  for (std::size_t index = 0; index < scene.presses.size(); ++index) {
    const inverse::Acquisition& acquisition = study.acquisitions[index];
    if (scene.presses[index].echoes) scans[index] = simulate::echo_layout(scene.presses[index]).scan;
    output.write(acquisition.name,
                 io::npz_bytes(scans.contains(index) ? echo_arrays(scene, index, acquisition)
                                                     : io::grid_data_arrays(acquisition)));
  }
  if (scans.contains(0)) {
    const fem::Axes axes = {truth["x"].values, truth["z"].values};
    truth["lateral"] = simulate::displacement_on(study.acquisitions[0].displacements, 0, axes);
    truth["axial"] = simulate::displacement_on(study.acquisitions[0].displacements, 1, axes);
  }
  output.write("study.toml", io::study_text(study, scans));
  output.write("truth.npz", io::npz_bytes(truth));
  output.write("report.html", report::simulation_page(name.stem().string(), study, truth));
  return fmt::format("Study: {}\nTruth: {}", (output.path() / "study.toml").string(),
                     (output.path() / "truth.npz").string());
}

std::string write_experiment(const simulate::TensileBatch& batch, const io::Path& /*name*/, Run& run) {
  io::OutputFolder& output = run.output();
  write_tensile_batch(batch, output, run.console.progress);
  output.write(
      "report.html",
      report::contents_page("Simulated tensile tests",
                            fmt::format("{} tests of {} tissue.", batch.specimens, batch.tissue),
                            {{"tests/", "One file for each test, as a machine would write it."},
                             {"specimens.csv", "Geometry, donor, group and direction, for --specimens."},
                             {"labels.csv", "The yield points that a simulated rater picked."}}));
  return fmt::format("Tests: {}\nSpecimens: {}", (output.path() / "tests").string(),
                     (output.path() / "specimens.csv").string());
}

}  // namespace

void write_simulation(std::string_view scene, const io::Path& name, Run& run) {
  const auto read = [&](const io::Path& path) {
    return run.inputs.read(io::material_path(name.parent_path() / path));
  };
  const auto parsed = within(name.string(), [&] { return io::parse_scene(scene, read); });
  run.finish_stage("load");
  const std::string summary =
      std::visit([&](const auto& experiment) { return write_experiment(experiment, name, run); }, parsed);
  protect_other_files(run.output());
  run.console.print(summary);
}

Job simulate_job() {
  return {.name = "simulate",
          .summary = "A virtual experiment, written as a study or as tensile tests, with its truth.",
          .example = "palpate simulate examples/phantom.toml --out phantom",
          .options = {{.name = "scene",
                       .kind = Option::Kind::path,
                       .help = "The scene file.",
                       .required = true,
                       .positional = true},
                      out_option()},
          .work = [](Run& run) {
            const io::Path path = run.settings.path("scene");
            write_simulation(run.inputs.read(path), path, run);
            return 0;
          }};
}

}  // namespace palpate::jobs
