// tensile_run_settings and load_tensile_tests of tensile_batch.h.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "palpate/core/error.h"
#include "palpate/jobs/earlier_run.h"
#include "palpate/jobs/reviewed_picks.h"
#include "palpate/jobs/tensile_batch.h"
#include "palpate/jobs/tensile_command.h"
#include "palpate/jobs/yield_method.h"

namespace palpate::jobs {

std::optional<Settings> tensile_run_settings(Run& run, const io::Path& folder) {
  Json record = run_record(folder, &run.inputs);
  if (record["command"] != "tensile") return std::nullopt;
  return within((folder / "run.json").string(), [&] {
    return Settings(all_options(tensile_job()), Settings::words_from(record["settings"]));
  });
}

namespace {

TensileBatch load_again(Run& run, const io::Path& folder, const Settings& earlier, Reviewed reviewed) {
  Settings::Words changes;
  for (const Option& option : tensile_input_options()) {
    if (run.settings.given(option.name)) changes[option.name] = run.settings.texts(option.name);
  }
  const Settings settings = earlier.with(changes);
  const review::Verdicts verdicts =
      reviewed == Reviewed::apply ? read_verdicts(run, folder, settings) : review::Verdicts();
  TensileBatch batch =
      analyse_tensile_files(run, settings.paths("paths"), settings, tensile_command_settings(run, settings),
                            [&](tensile::Result& result, std::size_t) { verdicts.apply(result); });
  std::ranges::move(verdicts.warnings(batch.results), std::back_inserter(batch.warnings));
  return batch;
}

}  // namespace

TensileBatch load_tensile_tests(Run& run, std::span<const io::Path> paths, Reviewed reviewed) {
  TensileBatch all;
  const auto append = [&](TensileBatch batch) {
    std::ranges::move(batch.results, std::back_inserter(all.results));
    std::ranges::move(batch.warnings, std::back_inserter(all.warnings));
  };
  std::vector<io::Path> plain;
  for (const io::Path& path : paths) {
    if (const std::optional<Settings> earlier = tensile_run_settings(run, path)) {
      append(load_again(run, path, *earlier, reviewed));
    } else {
      plain.push_back(path);
    }
  }
  if (plain.empty()) return all;
  tensile::AnalysisSettings settings = analysis_settings(run.settings);
  settings.yield_method = built_in_method();
  append(analyse_tensile_files(run, plain, run.settings, settings));
  return all;
}

}  // namespace palpate::jobs
