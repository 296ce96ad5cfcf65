#include "palpate/jobs/tensile_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/core/text.h"
#include "palpate/io/specimen_sheet.h"
#include "palpate/jobs/fit_command.h"
#include "palpate/jobs/processed_curves.h"
#include "palpate/jobs/reviewed_picks.h"
#include "palpate/jobs/tensile_batch.h"
#include "palpate/jobs/yield_method.h"
#include "palpate/report/tensile_methods.h"
#include "palpate/report/tensile_report.h"
#include "palpate/report/tensile_tables.h"

namespace palpate::jobs {
namespace {

using tensile::Findings;
using tensile::Result;

std::vector<Option> options() {
  using enum Option::Kind;
  Option out = out_option();
  out.required = false;
  std::vector<Option> table = {
      {.name = "paths",
       .kind = paths,
       .help = "Files of tests, or folders to search for them.",
       .required = true,
       .positional = true},
      out,
      {"write_sheet", path, "Write a specimen sheet to fill in (.csv or .xlsx); --out is then optional."},
      {"stress_measure", text, "The stress in the results.", "cauchy", {"cauchy", "nominal"}},
      {"strain_measure", text, "The strain in the results.", "nominal", {"nominal", "true"}},
      {"tangent_at_strain", numbers, "Give the tangent modulus at these strains, as fractions."},
      {"tangent_at_stress", numbers, "Give the tangent modulus at these stresses, in kPa."},
      {"compare", text,
       "The sheet's column whose values to compare; by default its groups, within each direction."},
      {"by", texts, "Compare separately within each value of this column of the sheet."},
      {"properties", texts, "The columns of results.csv to compare, in place of the main ones."},
      {"fit", flag, "Also fit laws to each curve up to its yield point, as palpate fit does."},
  };
  for (const auto& more : {yield_method_options(), tensile_input_options(), law_options()})
    table.insert(table.end(), more.begin(), more.end());
  return table;
}

void check_usage(const Settings& settings) {
  if (!settings.given("out") && !settings.given("write_sheet")) throw InputError("--out is required");
  if (settings.given("write_sheet") && std::filesystem::exists(settings.path("write_sheet"))) {
    throw InputError("{}: exists already, and may hold what someone entered; give --write-sheet a new name",
                     settings.text("write_sheet"));
  }
  if ((settings.given("compare") || settings.given("by")) && !settings.given("specimens")) {
    throw InputError("a comparison needs --specimens; --write-sheet writes a sheet to fill in");
  }
}

/// Dimensions from headers are left out: in the sheet they would pass for measurements.
void write_sheet(Run& run, const std::vector<Result>& results) {
  std::vector<tensile::Specimen> rows;
  for (const Result& result : results) {
    if (result.analysis.status == tensile::Status::error) continue;
    rows.push_back(result.sheet);
    rows.back().name = result.specimen;
  }
  const io::Table table = io::specimen_sheet_table(rows);
  const io::Path path = run.settings.path("write_sheet");
  io::write_atomically(path, lower_case(path.extension().string()) == ".xlsx" ? io::xlsx_bytes({&table, 1})
                                                                              : io::csv_text(table));
  run.console.print(fmt::format("Sheet of {} specimens to fill in: {}", rows.size(), path.string()));
}

/// What results.csv says row by row, but which nobody should miss.
void warn_of_geometry(Findings& findings) {
  const auto summarise = [&](std::string_view what, auto concerns) {
    const auto first = std::ranges::find_if(findings.results, concerns);
    if (first == findings.results.end()) return;
    findings.warnings.push_back(fmt::format(
        "{} of {} tests {} ('{}' is the first{}{})", std::ranges::count_if(findings.results, concerns),
        findings.results.size(), what, first->specimen, first->geometry.conflicts.empty() ? "" : ": ",
        fmt::join(first->geometry.conflicts, "; ")));
  };
  summarise("have dimensions that conflict",
            [](const Result& result) { return !result.geometry.conflicts.empty(); });
  summarise(
      "lack an area or a gauge length, so their results are forces and displacements; give --specimens, or "
      "--area and --gauge-length",
      [](const Result& result) {
        return !std::isnan(result.analysis.highest.x) &&
               std::isnan(result.analysis.loading.axes.stress(0, 0));
      });
}

void save(io::OutputFolder& output, const Findings& findings, ProcessedCurves& curves) {
  std::vector<io::Table> tables = report::detail_tables(findings);
  const std::string methods = report::methods_paragraph(findings);
  const io::Table results = report::results_table(findings);
  const auto write_workbook = [&] {
    std::vector<io::Table> sheets = {results};
    std::ranges::copy_if(tables, std::back_inserter(sheets),
                         [](const io::Table& table) { return !table.rows.empty(); });
    sheets.push_back({"methods", {"methods"}, {{methods}}});
    output.write("results.xlsx", io::xlsx_bytes(sheets));
  };
  const auto write_the_rest = [&] {
    output.write("results.csv", io::csv_text(results));
    for (const io::Table& table : tables) {
      if (!table.rows.empty()) output.write(table.name + ".csv", io::csv_text(table));
    }
    output.write("methods.txt", methods + "\n");
    output.write("report.html", report::tensile_report(findings, tables, methods));
    curves.finish();
  };
  parallel_for(2, [&](std::size_t part) { part == 0 ? write_workbook() : write_the_rest(); });
}

void print_summary(Run& run, const Findings& findings) {
  std::map<tensile::Status, std::size_t> counts;
  for (const Result& result : findings.results) ++counts[result.analysis.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, name(status)));
  run.console.print(fmt::format(
      "{} test{}: {}; {} to review", findings.results.size(), findings.results.size() == 1 ? "" : "s",
      fmt::join(parts, ", "),
      std::ranges::count_if(findings.results, &tensile::Analysis::needs_review, &Result::analysis)));
  using By = tensile::Review::By;
  const auto picked = [&](By by) {
    return std::ranges::count(findings.results, by,
                              [](const Result& result) { return result.review.picked_by; });
  };
  if (picked(By::nobody) < std::ssize(findings.results)) {
    run.console.print(
        fmt::format("Yield points from picks.csv: {} adjudicated, {} by raters without adjudication",
                    picked(By::consensus), picked(By::rater)));
  }
  const tensile::GroupResults& groups = findings.groups;
  for (const tensile::Comparison& comparison : groups.comparisons) {
    if (std::isnan(comparison.test.p)) continue;
    const tensile::Group& first = groups.groups[comparison.first];
    const tensile::Group& second = groups.groups[comparison.second];
    run.console.print(fmt::format("{}{}: {} {:.4g}, {} {:.4g}; g = {:.2f}, adjusted p = {:.2g}",
                                  first.stratum.empty() ? "" : first.stratum + ", ",
                                  findings.properties[groups.properties[comparison.property]].title,
                                  first.label, first.summaries[comparison.property].mean, second.label,
                                  second.summaries[comparison.property].mean, comparison.test.hedges_g,
                                  comparison.adjusted_p));
  }
  run.console.print("Report: " + (run.output().path() / "report.html").string());
}

int work(Run& run) {
  const Settings& settings = run.settings;
  check_usage(settings);
  Findings findings{.settings = tensile_command_settings(run, settings)};
  findings.properties = tensile::property_table(findings.settings);
  io::OutputFolder* output = settings.given("out") ? &run.output() : nullptr;
  std::optional<ProcessedCurves> curves;
  if (output != nullptr) curves.emplace(*output);
  std::optional<BatchFit> fits;
  if (settings.flag("fit") && output != nullptr) fits.emplace(run);
  const review::Verdicts verdicts =
      output != nullptr ? read_verdicts(run, output->path(), settings) : review::Verdicts();
  TensileBatch batch = analyse_tensile_files(
      run, settings.paths("paths"), settings, findings.settings, [&](Result& result, std::size_t files) {
        verdicts.apply(result);
        if (curves) curves->add(result);
        if (fits) fits->add(result);
        condense(result, findings.properties, report::sketch_points(files));
      });
  findings.results = std::move(batch.results);
  findings.warnings = std::move(batch.warnings);
  std::ranges::move(verdicts.warnings(findings.results), std::back_inserter(findings.warnings));
  run.finish_stage("analyse");
  if (settings.given("write_sheet")) write_sheet(run, findings.results);
  if (output == nullptr) return report_problems(run.console, findings.results, findings.warnings);

  warn_of_geometry(findings);
  findings.groups =
      compare_groups(findings.results, findings.properties,
                     {settings.text("compare"), settings.texts("by"), settings.texts("properties")});
  std::ranges::copy(findings.groups.warnings, std::back_inserter(findings.warnings));
  run.settings = settings.with({{"by", findings.groups.settings.by}});
  if (!findings.groups.groups.empty())
    run.settings = settings.with({{"compare", {findings.groups.settings.compare}}});
  run.finish_stage("compare");
  save(*output, findings, *curves);
  const int status = report_problems(run.console, findings.results, findings.warnings);
  print_summary(run, findings);
  return fits ? std::max(status, fits->finish()) : status;
}

}  // namespace

tensile::AnalysisSettings tensile_command_settings(Run& run, const Settings& settings) {
  tensile::AnalysisSettings analysis = analysis_settings(settings);
  analysis.loading.measures.cauchy_stress = settings.text("stress_measure") == "cauchy";
  analysis.loading.measures.true_strain = settings.text("strain_measure") == "true";
  analysis.tangent_strains = settings.numbers("tangent_at_strain");
  analysis.tangent_stresses = settings.numbers("tangent_at_stress");
  set_yield_method(analysis, settings, run.inputs);
  return analysis;
}

Job tensile_job() {
  return {.name = "tensile",
          .summary = "Yield point and properties of each tensile test, and comparisons of groups.",
          .example =
              "palpate tensile tests/ --specimens specimens.csv --compare group --by direction --out results",
          .options = options(),
          .work = work};
}

}  // namespace palpate::jobs
