#include "palpate/jobs/reconstruct_options.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/material_file.h"
#include "palpate/io/study_geometry.h"
#include "palpate/material/laws.h"

namespace palpate::jobs {
namespace {

using inverse::Method;

void read_law_options(const Settings& settings, io::Inputs& inputs, inverse::Options& options) {
  if (settings.given("law") && lower_case(settings.text("law")) != "neural")
    options.law = within("--law", [&] { return material::find_law(settings.text("law"))->name; });
  if (!settings.given("start")) {
    if (settings.given("tissue"))
      throw InputError("--tissue chooses from the file of --start, which is missing");
    return;
  }
  const io::Path path = io::material_path(settings.path("start"));
  const std::string text = inputs.read(path);
  options.start = within(path.string(), [&] {
    return io::choose_material(io::parse_material_document(text), settings.text("tissue"), options.law);
  });
}

}  // namespace

std::string method_name(Method method) {
  return method == Method::model_based ? "model-based" : "autoprogressive";
}

std::vector<Option> solver_option_table() {
  using enum Option::Kind;
  return {
      {.name = "method",
       .kind = text,
       .help = "How to fit. Left out, whichever is most accurate for the study.",
       .choices = {method_name(Method::model_based), method_name(Method::autoprogressive)}},
      {.name = "behavior",
       .kind = text,
       .help = "In place of the study's own. Left out of both, the data decide.",
       .choices = io::behavior_names()},
      {.name = "law",
       .kind = text,
       .help = "A classic law to assume at finite strain, in place of the neural law."},
      {.name = "start",
       .kind = path,
       .help = "A material.json, such as palpate fit writes, for the law to start from."},
      {.name = "tissue", .kind = text, .help = "Which one, if the file of --start holds several."},
      {.name = "cell_size",
       .kind = number,
       .help = "Size of the mesh's cells, in mm. Left out, the data decide."},
      {.name = "pretrain_modulus",
       .kind = number,
       .help = "Autoprogressive: the modulus that the network starts from, in kPa; 10 if left out."},
      {.name = "plain_loop",
       .kind = flag,
       .help = "Autoprogressive: impose the displacements as measured, with no prior, as the paper does."}};
}

inverse::Options solver_options(const Settings& settings, io::Inputs& inputs) {
  inverse::Options options{.cell_size = settings.positive("cell_size"),
                           .pretrain_modulus = settings.positive("pretrain_modulus"),
                           .plain_loop = settings.flag("plain_loop")};
  for (const Method method : {Method::model_based, Method::autoprogressive}) {
    if (settings.text("method") == method_name(method)) options.method = method;
  }
  if (options.method != Method::autoprogressive &&
      (settings.given("pretrain_modulus") || options.plain_loop)) {
    throw InputError("--pretrain-modulus and --plain-loop need --method autoprogressive");
  }
  read_law_options(settings, inputs, options);
  return options;
}

std::optional<inverse::Behavior> behavior_option(const Settings& settings) {
  if (!settings.given("behavior")) return {};
  const std::vector<std::string> names = io::behavior_names();
  return static_cast<inverse::Behavior>(std::ranges::find(names, settings.text("behavior")) - names.begin());
}

}  // namespace palpate::jobs
