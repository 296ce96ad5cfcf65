#include "palpate/jobs/review_command.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/jobs/tensile_batch.h"
#include "palpate/jobs/tensile_command.h"
#include "palpate/review/browser.h"
#include "palpate/review/picks_file.h"
#include "palpate/review/site.h"
#include "palpate/review/verdict.h"

namespace palpate::jobs {
namespace {

std::vector<Option> options() {
  using enum Option::Kind;
  return {{.name = "dir",
           .kind = path,
           .help = "An output folder of palpate tensile.",
           .required = true,
           .positional = true},
          {"rater", text, "Serve or export the page for this rater alone; otherwise it asks for a name."},
          {"show_model", flag,
           "Show the automatic pick. Raters are then not blind to it, which picks.csv records."},
          {"port", integer, "The port on 127.0.0.1; 0 is any free one.", "0"},
          {"no_open", flag, "Print the address without opening a browser."},
          {"export", path, "Write the page as one offline .html file, for a rater elsewhere."},
          {"import", paths, "Merge the files of picks that raters saved from that page."}};
}

void check_usage(const Settings& settings) {
  if (settings.integer("port") > 65535) throw InputError("--port must be 65535 or less");
  if (settings.given("import") && settings.given("rater"))
    throw InputError("--import takes the rater's name from the file; leave out --rater");
  if (settings.given("export") && lower_case(settings.path("export").extension().string()) != ".html")
    throw InputError("{}: --export needs a file name that ends in .html", settings.text("export"));
  if (settings.given("export") && std::filesystem::exists(settings.path("export")) &&
      io::read_bytes(settings.path("export")).find("<title>Pick yield points</title>") == std::string::npos)
    throw InputError("{}: exists, and is not an exported page; give --export a new name",
                     settings.text("export"));
}

/// The tests as `tensile` sees them before anyone's picks, so that the flags and the model's pick give no
/// rater away.
review::Study load_study(Run& run, const io::Path& folder) {
  const std::optional<Settings> earlier = tensile_run_settings(run, folder);
  if (!earlier) {
    throw InputError(
        "{}: is not an output folder of palpate tensile; run 'palpate tensile PATH --out DIR' first",
        folder.string());
  }
  std::mutex mutex;
  std::map<std::string, review::ShownCurve> by_name;
  const auto keep_curve = [&](tensile::Result& result, std::size_t files) {
    if (result.analysis.curve.empty()) return;
    review::ShownCurve curve =
        review::shown_curve(result, std::clamp<std::size_t>(2'000'000 / files, 200, 3000));
    result.analysis = {.status = result.analysis.status};
    const std::scoped_lock lock(mutex);
    by_name.emplace(result.specimen, std::move(curve));
  };
  TensileBatch batch;
  try {
    batch = analyse_tensile_files(run, earlier->paths("paths"), *earlier,
                                  tensile_command_settings(run, *earlier), keep_curve);
  } catch (const InputError& error) {
    throw InputError(
        "{}; if files have moved, run palpate tensile again with --out {}, which keeps the picks",
        error.what(), folder.string());
  }
  std::vector<review::ShownCurve> curves;
  for (const tensile::Result& result : batch.results) {
    if (auto entry = by_name.extract(result.specimen)) curves.push_back(std::move(entry.mapped()));
  }
  if (curves.empty()) throw InputError("{}: none of its tests has a curve to review", folder.string());
  if (curves.size() < batch.results.size()) {
    run.console.warn(fmt::format("warning: {} of {} tests have no curve to review; results.csv says why",
                                 batch.results.size() - curves.size(), batch.results.size()));
  }
  return {folder, std::move(curves), review::files_of(batch.results)};
}

/// All files are read before any is merged, so a bad one leaves picks.csv as it was.
int import_picks(Run& run, review::Study& study) {
  const std::vector<io::Path> paths = run.settings.paths("import");
  std::vector<review::Picks> files;
  std::vector<std::size_t> strays(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string bytes = run.inputs.read(paths[i]);
    within(paths[i].string(),
           [&] { files.push_back(study.own_picks(review::read_returned_picks(bytes), strays[i])); });
  }
  const std::vector<review::MergeCounts> counts = study.merge_files(files);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    run.console.print(fmt::format("{}: {} added, {} updated, {} already known or superseded",
                                  paths[i].string(), counts[i].added, counts[i].updated, counts[i].known));
    if (strays[i] == 0) continue;
    run.console.warn(
        fmt::format("{}: {} of its picks were left out, since their raw files have changed or are gone",
                    paths[i].string(), strays[i]));
  }
  run.console.print("Picks: " + study.picks_path().string());
  return std::ranges::max(strays) > 0 ? 1 : 0;
}

void serve_page(Run& run, review::Study& study, const review::SiteSettings& settings) {
  study.refresh();
  if (const std::size_t stale = study.stale_picks(); stale > 0) {
    run.console.warn(fmt::format(
        "warning: {} picks are kept but not shown, since their raw files have changed or are gone", stale));
  }
  const review::Site site(study, settings);
  std::optional<review::BrowserLaunch> browser;
  const auto started = [&](const std::string& origin) {
    run.console.print("Rate:       " + origin + site.raters_path());
    run.console.print("Adjudicate: " + origin + site.adjudicators_path());
    run.console.print(fmt::format(
        "{} curves, {} flagged. Picks are saved to {}. Ctrl+C stops.", study.curves().size(),
        std::ranges::count_if(study.curves(), &review::ShownCurve::is_flagged), study.picks_path().string()));
    if (!run.settings.flag("no_open")) browser.emplace(run.settings.path("dir"), origin + site.raters_path());
  };
  try {
    review::serve(run.settings.integer("port"),
                  {.answer = [&](const review::Request& request) { return site.answer(request); },
                   .started = started,
                   .poll = [&] { run.console.progress.report("", 0); }});
  } catch (const Cancelled&) {
    run.console.print(
        "Stopped. Run palpate tensile again, with the same --out, to put the picks in the results.");
  }
}

int work(Run& run) {
  const Settings& settings = run.settings;
  check_usage(settings);
  review::SiteSettings site{.show_model = settings.flag("show_model")};
  if (settings.given("rater"))
    site.rater = within("--rater", [&] { return review::rater_name(settings.text("rater")); });
  review::Study study = load_study(run, settings.path("dir"));
  const int status = settings.given("import") ? import_picks(run, study) : 0;
  if (settings.given("export")) {
    io::write_atomically(settings.path("export"), review::offline_page(study, site));
    run.console.print("Page: " + settings.text("export"));
  }
  if (!settings.given("import") && !settings.given("export")) serve_page(run, study, site);
  return status;
}

}  // namespace

Job review_job() {
  return {.name = "review",
          .summary = "Pick, correct and adjudicate yield points on a local page.",
          .example = "palpate review results",
          .options = options(),
          .work = work};
}

}  // namespace palpate::jobs
