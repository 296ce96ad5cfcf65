#include "palpate/jobs/track.h"

#include <algorithm>

#include "palpate/core/error.h"
#include "palpate/io/tracking_files.h"
#include "palpate/jobs/study_folder.h"
#include "palpate/report/echo_page.h"

namespace palpate::jobs {
namespace {

using ultrasound::Step;
using ultrasound::Tracking;

std::string summary_of(const Tracking& tracking) {
  const Step* largest = nullptr;
  for (const Step& step : tracking.steps) {
    if (!step.dropped && (largest == nullptr || std::abs(step.compression) > std::abs(largest->compression)))
      largest = &step;
  }
  std::string text = fmt::format(
      "{}: {} of {} frames tracked at {:.2g} MHz. Largest mean strain {:.2g}%, with a correlation of {:.2f} "
      "over {:.0f}% of the echoes.",
      tracking.name, 1 + std::ranges::count(tracking.steps, false, &Step::dropped), 1 + tracking.steps.size(),
      tracking.center_mhz, -100 * largest->compression, positive_median(largest->correlation),
      100 * largest->coverage);
  for (const std::string& note : tracking.notes) text += "\n" + note;
  return text;
}

int run_track(Run& run) {
  const std::vector<StudyEntry> entries = find_studies(run.settings.path("study"));
  if (entries.size() > 1)
    throw InputError("{}: holds {} studies; name one of them", run.settings.path("study").string(),
                     entries.size());
  const StudyEntry& entry = entries[0];
  io::StudyFile file = io::read_study(entry.path, run.inputs);
  if (file.echoes.empty()) {
    throw InputError("{}: has no RF or IQ frames to track; displacements go to palpate reconstruct",
                     entry.path.string());
  }
  io::OutputFolder& output = run.output();
  run.finish_stage("load");
  const std::vector<Tracking> trackings =
      within(entry.path.string(), [&] { return track_echoes(file, run.console.progress); });
  run.finish_stage("track");
  save_trackings(trackings, output, {});
  output.write("report.html", report::tracking_page(entry.name, trackings, file.notes));
  for (const std::string& note : file.notes) run.console.warn("warning: " + note);
  for (const Tracking& tracking : trackings) run.console.print(summary_of(tracking));
  run.console.print(fmt::format("Report: {}", (output.path() / "report.html").string()));
  return 0;
}

}  // namespace

std::vector<Tracking> track_echoes(io::StudyFile& file, const Progress& progress) {
  std::vector<Tracking> trackings;
  for (const io::EchoAcquisition& echoes : file.echoes) {
    const Tracking& tracking = trackings.emplace_back(ultrasound::track(echoes.sequence, progress));
    for (const std::string& warning : tracking.warnings)
      file.notes.push_back(fmt::format("{}: {}", tracking.name, warning));
  }
  return trackings;
}

void save_trackings(std::span<const Tracking> trackings, io::OutputFolder& output, const io::Path& below) {
  for (std::size_t index = 0; index < trackings.size(); ++index) {
    const std::string number = index == 0 ? "" : std::to_string(index + 1);
    output.write_with(below / fmt::format("displacement{}.npz", number),
                      [&](const io::Path& path) { io::write_tracking_npz(path, trackings[index]); });
    output.write(below / fmt::format("frames{}.csv", number),
                 io::csv_text(io::frames_table(trackings[index])));
  }
}

Job track_job() {
  return {.name = "track",
          .summary = "Displacement and strain from ultrasound RF or IQ frames.",
          .example = "palpate track echoes/study.toml --out motion",
          .options = {{.name = "study",
                       .kind = Option::Kind::path,
                       .help = "The study file.",
                       .required = true,
                       .positional = true},
                      out_option()},
          .work = run_track};
}

}  // namespace palpate::jobs
