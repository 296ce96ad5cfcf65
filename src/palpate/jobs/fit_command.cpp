#include "palpate/jobs/fit_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "palpate/core/error.h"
#include "palpate/io/json_file.h"
#include "palpate/jobs/batch.h"
#include "palpate/jobs/fit_groups.h"
#include "palpate/jobs/tensile_options.h"
#include "palpate/report/fit_report.h"

namespace palpate::jobs {
namespace {

using material::TissueFit;

std::vector<Option> options() {
  using enum Option::Kind;
  std::vector<Option> table{
      {.name = "paths",
       .kind = paths,
       .help = "Files of tests, folders to search for them, or output folders of tensile.",
       .required = true,
       .positional = true},
      out_option(),
      {"mode",
       texts,
       "The kind of test, where names do not say: once for all, or repeated for each PATH, to be fitted "
       "together.",
       "",
       {"uniaxial", "tension", "compression", "equibiaxial", "pure-shear", "simple-shear"}},
      {"direction", numbers, "The direction of each PATH's pull, in degrees; 0 is circumferential."},
      {"up_to", text, "How far along a tensile curve to fit.", "yield", {"yield", "maximum", "end"}},
      {"held_strain", number, "The strain of a relaxation whose file gives only time and load."},
  };
  for (const auto& more : {law_options(), tensile_input_options()})
    table.insert(table.end(), more.begin(), more.end());
  return table;
}

std::string with_interval(const material::Estimate& estimate) {
  const std::string value = fmt::format("{} = {:.5g}{}{}", estimate.name, estimate.value,
                                        estimate.unit.empty() ? "" : " ", estimate.unit);
  if (!estimate.is_determined()) return value + " (not determined by these data)";
  return fmt::format("{} (90%: {:.4g} to {:.4g})", value, estimate.low, estimate.high);
}

void print_summary(const Console& console, const std::vector<TissueFit>& tissues) {
  constexpr std::size_t most_lines = 50;
  for (const TissueFit& tissue : tissues | std::views::take(most_lines)) {
    const material::Fit& fit = tissue.chosen();
    console.print(fmt::format("{}: {}{}; R² {:.4f}", tissue.name, fit.material.law->name,
                              fit.objection.empty() ? "" : " (" + fit.objection + ")",
                              fmt::join(fit.r_squared, ", ")));
    if (tissues.size() > 6) continue;
    for (std::size_t t = 0; t < tissue.tests.size(); ++t) {
      console.print(fmt::format("  test {}: {}, {}", tissue.tests[t].name,
                                mode_name(tissue.tests[t].loading.mode), tissue.sources[t].range));
    }
    // A network's weights mean little one by one.
    const std::size_t skipped = fit.material.law->name == "neural" ? fit.material.bulk_index() : 0;
    for (const material::Estimate& estimate : fit.estimates | std::views::drop(skipped))
      console.print("  " + with_interval(estimate));
    const auto next = std::ranges::find_if(tissue.ranking.fits, [&](const material::Fit& other) {
      return &other != &fit && other.objection.empty();
    });
    if (next != tissue.ranking.fits.end()) {
      console.print(fmt::format("  next: {}; R² {:.4f}; BIC +{:.1f}", next->material.law->name,
                                fmt::join(next->r_squared, ", "), next->criterion - fit.criterion));
    }
  }
  if (tissues.size() > most_lines)
    console.print(fmt::format("and {} more, in fits.csv", tissues.size() - most_lines));
}

void warn_of_poor_fits(const std::vector<TissueFit>& tissues, std::vector<std::string>& warnings) {
  const auto is_poor = [](const TissueFit& tissue) {
    return std::ranges::any_of(tissue.chosen().r_squared,
                               [](double r_squared) { return !(r_squared >= 0.9); });
  };
  const auto first = std::ranges::find_if(tissues, is_poor);
  if (first == tissues.end()) return;
  warnings.push_back(
      fmt::format("for {} of {} materials ('{}' is the first) the chosen law leaves a test with R² under "
                  "0.9; check modes and units in the report",
                  std::ranges::count_if(tissues, is_poor), tissues.size(), first->name));
}

material::FitOptions fit_options(const Settings& settings) {
  material::FitOptions options{.laws = settings.texts("laws"), .poisson = settings.number("poisson")};
  if (settings.given("prony_terms")) options.prony_terms = settings.integer("prony_terms");
  material::laws_to_fit(options);
  return options;
}

int fit_and_save(Run& run, FitInputs inputs, const std::string& page_name) {
  const material::FitOptions options = fit_options(run.settings);
  std::vector<TissueFit> tissues = group_specimens(inputs, run.settings.text("fit_by"));
  const std::vector<Failure> failures =
      run_batch(tissues.size(), "fitting", run.console.progress, [&](std::size_t i) {
        tissues[i].ranking =
            fit_laws(tissues[i].tests, options, tissues.size() == 1 ? run.console.progress : Progress());
      });
  for (std::size_t i = 0; i < tissues.size(); ++i) {
    const std::string& message = failures[i].message;
    if (failures[i])
      inputs.failures.push_back(message.starts_with(tissues[i].name) ? message
                                                                     : tissues[i].name + ": " + message);
  }
  std::erase_if(tissues, [](const TissueFit& tissue) { return tissue.ranking.fits.empty(); });
  if (tissues.empty()) {
    if (inputs.failures.empty())
      throw InputError("there is no test to fit: all are excluded or carry no load");
    throw InputError("{}{}", fmt::join(inputs.failures | std::views::take(5), "\n"),
                     inputs.failures.size() > 5 ? "\n..." : "");
  }
  run.finish_stage("fit");
  warn_of_poor_fits(tissues, inputs.warnings);
  io::OutputFolder& output = run.output();
  output.write("material.json", io::json_text(report::fitted_materials(tissues)));
  for (const io::Table& table : report::fit_tables(tissues))
    output.write(table.name + ".csv", io::csv_text(table));
  output.write(page_name, report::fit_report(tissues, inputs.warnings, inputs.failures));
  for (const std::string& warning : inputs.warnings) run.console.warn("warning: " + warning);
  for (const std::string& failure : inputs.failures) run.console.warn(failure);
  print_summary(run.console, tissues);
  run.console.print("Report: " + (output.path() / page_name).string());
  return inputs.failures.empty() ? 0 : 1;
}

int work(Run& run) {
  const Settings& settings = run.settings;
  fit_options(settings);
  for (const std::string name : {"mode", "direction"}) {
    const std::size_t count = settings.texts(name).size();
    if (count <= 1) continue;
    if (count != settings.texts("paths").size()) {
      throw InputError("--{} has {} values for {} PATHs; give one, or one for each", name, count,
                       settings.texts("paths").size());
    }
    if (!settings.given("fit_by")) run.settings = settings.with({{"fit_by", {"all"}}});
  }
  FitInputs inputs = load_fit_inputs(run);
  run.finish_stage("load");
  return fit_and_save(run, std::move(inputs), "report.html");
}

}  // namespace

std::vector<Option> law_options() {
  using enum Option::Kind;
  return grouped(
      "Laws", {{"laws", texts, "The laws to fit, such as ogden,yeoh,neural; by default all."},
               {"poisson", number, "Poisson's ratio at rest, which these tests cannot measure.", "0.5"},
               {"prony_terms", integer,
                "Fit a Prony series of this many terms to tests with times; by default the data decide, for "
                "relaxations."},
               {"fit_by",
                text,
                "Which tests share a material; auto goes by their names, or takes one strip of each "
                "direction from a donor.",
                "auto",
                {"auto", "all", "specimen", "donor", "group"}}});
}

BatchFit::BatchFit(Run& run) : run_(run) { fit_options(run.settings); }

void BatchFit::add(const tensile::Result& result) {
  if (result.analysis.status == tensile::Status::error || result.analysis.status == tensile::Status::no_load)
    return;
  FitInputs own;
  own.add(result, {.mode = "uniaxial", .keeps_time = run_.settings.number("prony_terms") > 0});
  const std::scoped_lock lock(mutex_);
  by_specimen_.emplace(result.specimen, std::move(own));
}

int BatchFit::finish() {
  FitInputs inputs;
  for (auto& [name, own] : by_specimen_) inputs.append(std::move(own));
  try {
    return fit_and_save(run_, std::move(inputs), "fit.html");
  } catch (const InputError& error) {
    // The batch's other results stand.
    run_.console.warn(fmt::format("no law was fitted: {}", error.what()));
    return 1;
  }
}

Job fit_job() {
  return {"fit", "Fit hyperelastic and viscoelastic laws to homogeneous tests, and rank them.",
          "palpate fit rubber_uniaxial.csv rubber_equibiaxial.csv --stress-unit MPa --out fit", options(),
          work};
}

}  // namespace palpate::jobs
