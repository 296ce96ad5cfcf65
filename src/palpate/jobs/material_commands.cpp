#include "palpate/jobs/material_commands.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>

#include "palpate/core/error.h"
#include "palpate/io/material_file.h"
#include "palpate/io/npz.h"
#include "palpate/io/pending_file.h"
#include "palpate/io/quantities.h"
#include "palpate/io/solver_export.h"
#include "palpate/material/parameters.h"
#include "palpate/material/solid_stress.h"

namespace palpate::jobs {
namespace {

using Kind = Option::Kind;

std::vector<Option> material_options(const std::vector<Option>& more) {
  std::vector<Option> options{{.name = "material",
                               .kind = Kind::path,
                               .help = "A material.json, or the folder that holds it.",
                               .required = true,
                               .positional = true}};
  options.insert(options.end(), more.begin(), more.end());
  options.insert(options.end(),
                 {{"tissue", Kind::text, "Which one, if the file holds several."},
                  {"law", Kind::text, "Another of the laws that were fitted, in place of the chosen one."},
                  {"poisson", Kind::number, "Poisson's ratio at rest, to set the bulk modulus anew."}});
  return options;
}

material::Material load_material(Run& run) {
  const io::Path path = io::material_path(run.settings.path("material"));
  const std::string text = run.inputs.read(path);
  material::Material chosen = within(path.string(), [&] {
    const Json document = io::parse_material_document(text);
    material::Material own =
        io::choose_material(document, run.settings.text("tissue"), run.settings.text("law"));
    if (!io::holds_at_finite_strain(document))
      run.console.warn(
          "note: it was measured at small strain; beyond that, the neo-Hookean law is an assumption");
    return own;
  });
  if (run.settings.given("poisson")) {
    const double poisson = run.settings.number("poisson");
    if (!(poisson > -1 && poisson <= 0.5))
      throw InputError("--poisson must be above -1 and at most 0.5, not {}", poisson);
    set_poisson(chosen, poisson);
    check_parameters(chosen);
  }
  return chosen;
}

io::PendingFile pending_file(const io::Path& path, std::string_view bytes) {
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(path.parent_path(), reported_by_the_write);
  return {path, bytes};
}

void warn_of_stress(const Console& console, const material::Material& material, bool has_time,
                    const Array& stress) {
  if (std::isinf(material.bulk_modulus())) {
    console.warn(
        "note: the material is incompressible, so the stresses hold no pressure; --poisson gives it a bulk "
        "modulus");
  }
  if (material.prony_terms() > 0 && !has_time)
    console.warn("note: there is no array 'time', so the stresses are instantaneous");
  if (const auto lost =
          std::ranges::count_if(stress.values, [](double value) { return !std::isfinite(value); })) {
    console.warn(
        fmt::format("warning: {} stresses are not finite: the deformation is NaN, or beyond the law's reach",
                    (lost + 8) / 9));
  }
}

int write_stress(Run& run) {
  const material::Material material = load_material(run);
  const std::string bytes = run.inputs.read(run.settings.path("npz"));
  const io::Path out = run.settings.path("out");
  if (run.inputs.contains(out))
    throw InputError("{}: is an input of this run; give another --out", out.string());
  bool has_time = false;
  const Array stress = within(run.settings.text("npz"), [&] {
    io::NpzFile file(bytes);
    has_time = material.prony_terms() > 0 && file.contains("time");
    return solid_stress(material, file.array("deformation"),
                        has_time ? file.array("time").values : std::vector<double>());
  });
  pending_file(out, io::npz_bytes({{"stress", stress}})).commit();
  warn_of_stress(run.console, material, has_time, stress);
  run.console.print(
      fmt::format("{} stresses (first Piola-Kirchhoff, kPa): {}", stress.values.size() / 9, out.string()));
  return 0;
}

void refuse_others_file(const io::Path& path) {
  if (!std::filesystem::exists(path)) return;
  const std::string text = io::read_bytes(path);
  if (text.substr(0, text.find('\n')).find(io::export_mark) == std::string::npos) {
    throw InputError("{}: exists, and palpate export did not write it; give another --out", path.string());
  }
}

void save_export(Run& run, const io::SolverExport& exported) {
  const io::Path out = run.settings.path("out");
  const io::Path fortran = io::Path(out).replace_extension(".f");
  refuse_others_file(out);
  const io::PendingFile cards = pending_file(out, exported.text);
  if (!exported.subroutine.empty()) {
    if (fortran == out)
      throw InputError("{}: the subroutine needs that name; end --out in .inp", out.string());
    refuse_others_file(fortran);
    pending_file(fortran, exported.subroutine).commit();
    run.console.print("Subroutine: " + fortran.string());
  }
  cards.commit();
  run.console.print("Material: " + out.string());
}

int export_material(Run& run) {
  const io::ExportOptions options{run.settings.text("name"), run.settings.text("stress_unit")};
  const auto suits_name = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '-';
  };
  if (options.name.empty() || options.name.size() > 70 || !std::ranges::all_of(options.name, suits_name) ||
      !std::isalpha(options.name[0])) {
    throw InputError("--name must be a letter and then up to 69 letters, digits, hyphens or underscores");
  }
  material::Material material = load_material(run);
  scale_stress(material, 1 / within("--stress-unit", [&] {
                           return io::required_unit_factor(options.stress_unit, io::Dimension::stress);
                         }));
  io::SolverExport exported =
      (run.settings.text("to") == "febio" ? io::febio_material : io::abaqus_material)(material, options);
  if (!run.settings.given("stress_unit")) {
    exported.notes.emplace_back("Moduli are in kPa. A model in mm and N needs --stress-unit MPa.");
  }
  if (run.settings.given("out")) {
    save_export(run, exported);
  } else {
    if (!exported.subroutine.empty()) {
      exported.text += "**\n**" + io::replaced(exported.subroutine, "\n", "\n**") + "\n";
      exported.notes.emplace_back(
          "The subroutine follows the cards as comments; --out writes it as a file of its own.");
    }
    run.console.print(exported.text.substr(0, exported.text.size() - 1));
  }
  for (const std::string& note : exported.notes) run.console.warn("note: " + note);
  return 0;
}

}  // namespace

Job stress_job(const Array& deformation, std::span<const double> time, Array& stress) {
  return {.name = "stress", .options = material_options({}), .work = [&, time](Run& run) {
            const material::Material material = load_material(run);
            const bool has_time = material.prony_terms() > 0 && !time.empty();
            stress = solid_stress(material, deformation, has_time ? time : std::span<const double>());
            warn_of_stress(run.console, material, has_time, stress);
            return 0;
          }};
}

Job stress_job() {
  return {"stress", "The stress that a material gives for deformation gradients.",
          "palpate stress fit/material.json deformations.npz --out stress.npz",
          material_options({{.name = "npz",
                             .kind = Kind::path,
                             .help = "Holds deformation[n, 3, 3], and time[n] if it is a history.",
                             .required = true,
                             .positional = true},
                            {.name = "out",
                             .kind = Kind::path,
                             .help = "The .npz file for stress[n, 3, 3]: first Piola-Kirchhoff, in kPa.",
                             .required = true}}),
          write_stress};
}

Job export_job() {
  return {
      "export", "A material for FEBio or Abaqus.",
      "palpate export fit/material.json --to abaqus --stress-unit MPa --out tissue.inp",
      material_options({{.name = "to",
                         .kind = Kind::text,
                         .help = "The solver.",
                         .choices = {"febio", "abaqus"},
                         .required = true},
                        {"out", Kind::path, "The file to write, in place of standard output."},
                        {"stress_unit", Kind::text, "The model's unit of stress, such as MPa or Pa.", "kPa"},
                        {"name", Kind::text, "The material's name in the model.", "tissue"}}),
      export_material};
}

}  // namespace palpate::jobs
