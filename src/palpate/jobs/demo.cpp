#include "palpate/jobs/demo.h"

#include <fmt/core.h>

#include <algorithm>

#include "palpate/core/assets.h"
#include "palpate/core/error.h"
#include "palpate/jobs/commands.h"
#include "palpate/jobs/simulate.h"
#include "palpate/report/contents_page.h"

namespace palpate::jobs {
namespace {

/// Runs a job as a user would, but keeps its summary off the screen.
int run_step(const Job& job, Settings::Words words, const Run& run) {
  words["threads"] = run.settings.texts("threads");
  return execute(job, words, {.warn = run.console.warn, .progress = run.console.progress});
}

void simulate_example(const std::string& name, const io::Path& folder, const Run& run) {
  const auto work = [&](Run& step) {
    write_simulation(asset(name), name, step);
    return 0;
  };
  run_step({.name = "simulate", .options = {out_option()}, .work = work}, {{"out", {folder}}}, run);
}

/// Runs a command on its one positional argument.
int analyse(const std::string& name, const io::Path& input, Settings::Words words, const Run& run) {
  const auto job = std::ranges::find(commands(), name, &Job::name);
  if (job == commands().end()) throw Error("there is no command '{}'", name);
  words[std::ranges::find(job->options, true, &Option::positional)->name] = {input};
  return run_step(*job, words, run);
}

int run_demo(Run& run) {
  const io::Path folder = run.output().path();
  simulate_example("examples/aorta.toml", folder / "tensile-tests", run);
  const int tensile =
      analyse("tensile", folder / "tensile-tests/tests",
              {{"specimens", {folder / "tensile-tests/specimens.csv"}}, {"out", {folder / "tensile"}}}, run);
  simulate_example("examples/echoes.toml", folder / "imaging-study", run);
  const int imaging =
      analyse("reconstruct", folder / "imaging-study/study.toml", {{"out", {folder / "imaging"}}}, run);
  run.output().write(
      "report.html",
      report::contents_page(
          "palpate demo", "Both jobs, on simulated experiments.",
          {{"tensile/report.html", "Yield points and properties of strips of aorta."},
           {"imaging/report.html", "The modulus map of a phantom with three lesions, from its echoes."},
           {"tensile-tests/report.html", "The simulated tests."},
           {"imaging-study/report.html", "The simulated study and its true modulus."}}));
  run.console.print(fmt::format("Tensile report: {}\nImaging report: {}",
                                (folder / "tensile/report.html").string(),
                                (folder / "imaging/report.html").string()));
  return std::max(tensile, imaging);
}

}  // namespace

Job demo_job() {
  Option out = out_option();
  out.required = false;
  out.fallback = "palpate-demo";
  return {.name = "demo",
          .summary = "Simulate tensile tests and an imaging study, and analyse both.",
          .example = "palpate demo",
          .options = {out},
          .work = run_demo};
}

}  // namespace palpate::jobs
