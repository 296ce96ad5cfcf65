#include "palpate/inverse/model.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/mesh_grid.h"
#include "palpate/material/fit.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"

namespace palpate::inverse {
namespace {

using material::Material;
using Role = material::Parameter::Role;

/// More would cost accuracy in every cell; a law's further parameters are shared by the whole body.
constexpr int most_shape_fields = 2;
constexpr double starting_poisson = 0.35;

double poisson_of(const Study& study) {
  const Body body = study.body.value_or(Body());
  if (std::isnan(body.poisson)) return starting_poisson;
  // Closer to 0.5 changes no displacement that can be measured, and would cost an iteration in every solve.
  return std::fmin(body.poisson, body.model == material::StressState::plane_stress ? 0.5 : 0.4999);
}

/// A classic law that stiffens mildly up to this strain.
Material mild_example_of(const std::string& law, double strain) {
  material::MeasuredTest test;
  for (int i = -10; i <= 10; ++i) test.loading.strain.push_back(strain * i / 10);
  const Material example = material::make_material("demiray", {{"mu", 1}, {"b", 0.05 / (strain * strain)}});
  test.stress = material::virtual_test(example, test.loading).stress;
  return material::fit_laws({&test, 1}, {.laws = {law}}).fits[0].material;
}

using unit_weight::mix;
using unit_weight::rate;
using unit_weight::share;

/// Gives the network the slope of another law's secant modulus at rest, and its stiffening at this strain. In
/// a uniaxial test the network's stress is the neo-Hookean one times (1 - mix + mix / λ) exp(rate u).
void imitate(const Material& other, double strain, Material& network) {
  const auto ratio = [&](double at) {
    return material::secant_modulus(other, at) / material::youngs_modulus(other) /
           material::secant_modulus(material::isotropic_solid(1, material::poissons_ratio(other)), at);
  };
  const double own_mix = std::clamp((ratio(-1e-3) - ratio(1e-3)) / 2e-3, -2.0, 2.0);
  const double stretch = 1 - strain;
  const double input =
      std::lerp(stretch * stretch + 2 / stretch, 2 * stretch + 1 / (stretch * stretch), own_mix) - 3;
  const double own_rate = std::log(ratio(-strain) / (1 - own_mix + own_mix / stretch)) / input;
  if (!std::isfinite(own_rate))
    throw InputError("the material to start from has no stress at {:.0f}% compression", 100 * strain);
  network.parameters[mix] = own_mix;
  // The body may never have gone through these strains if it stiffened more.
  network.parameters[rate] = std::clamp(own_rate, -0.05 / (strain * strain), 0.6 / (strain * strain));
}

/// Each unknown is scaled so that a unit of it changes the stress by about a factor of e at the strains
/// reached. For `mix` it is less, since the data say little of it and it would soak up the errors at rims.
void add_neural_shape(Model& model, double strain) {
  model.material.parameters[share] = 0;
  const double rate_unit = 0.3 / (strain * strain);
  const double mix_unit = 0.4 / strain;
  model.variables.push_back({.parameter = rate,
                             .logarithmic = false,
                             .unit = rate_unit,
                             .expected = model.material.parameters[rate] / rate_unit,
                             .deviation = 0.3,
                             .lower = -0.3,
                             .stride = 0.3});
  model.variables.push_back({.parameter = mix,
                             .logarithmic = false,
                             .unit = mix_unit,
                             .expected = model.material.parameters[mix] / mix_unit,
                             .deviation = 0.3,
                             .lower = -2.5 / mix_unit,
                             .upper = 2.5 / mix_unit,
                             .stride = 0.3});
}

void add_shape_of_law(Model& model, double strain) {
  const std::vector<double> changes = material::typical_changes(model.material, strain);
  for (int index = 1; index < model.material.bulk_index(); ++index) {
    const material::Parameter& parameter = model.material.law->parameters[index];
    const double unit = changes[index];
    model.variables.push_back({.parameter = index,
                               .logarithmic = false,
                               .unit = unit,
                               .is_field = index <= most_shape_fields && parameter.role != Role::angle,
                               .lower = parameter.lower / unit,
                               .upper = parameter.upper / unit,
                               .stride = 0.3});
  }
}

/// The unknown is the shear modulus over the bulk modulus, in which Poisson's ratio is nearly linear.
void add_poisson_field(Model& model) {
  model.variables.push_back({.parameter = static_cast<int>(model.material.bulk_index()),
                             .unit = 1 / material::shear_modulus(model.material),
                             .lower = 2e-4,
                             .upper = 3,
                             .stride = 0.4,
                             .reciprocal = true});
}

void add_memory(Model& model, const Study& study, const std::vector<ForceCurve::Term>& two_terms) {
  double shortest = 1e300;
  double longest = 0;
  bool has_force = study.body && study.body->mesh;
  for (const Acquisition& acquisition : study.acquisitions) {
    if (acquisition.time.empty())
      throw InputError("{}: a viscoelastic study needs 'time' for each step", acquisition.name);
    for (const double time : acquisition.time) shortest = time > 0 ? std::min(shortest, time) : shortest;
    longest = std::max(longest, acquisition.time.back());
    has_force |= !acquisition.force.empty();
  }
  std::vector<double>& parameters = model.material.parameters;
  const int first = static_cast<int>(model.material.bulk_index()) + 1;
  const auto add_term = [&](int fraction, double most, bool time_is_field) {
    constexpr double time_unit = 2;
    const std::size_t added = model.variables.size();
    model.variables.push_back(
        {.parameter = fraction, .lower = std::log(1e-3), .upper = std::log(most), .stride = 0.7});
    model.variables.push_back({.parameter = fraction + 1,
                               .unit = time_unit,
                               .is_field = time_is_field,
                               .lower = std::log(shortest / 2) / time_unit,
                               .upper = std::log(3 * longest) / time_unit,
                               .stride = 0.4});
    // Without force only contrasts show, and the body's mean would wander.
    for (Variable& variable : std::span(model.variables).subspan(added)) {
      if (has_force) break;
      variable.expected = variable.unknown(parameters[variable.parameter]);
      variable.deviation = 0.02;
    }
  };
  // The fractions' bounds sum to less than 1, so that every point keeps some stiffness.
  constexpr double most_relaxed = 0.97;
  if (model.material.prony_terms() == 0 && !two_terms.empty()) {
    for (const ForceCurve::Term& term : two_terms)
      parameters.insert(parameters.end(), {term.fraction, term.time});
    const double slow_room =
        most_relaxed *
        std::clamp(two_terms[1].fraction / (two_terms[0].fraction + two_terms[1].fraction), 0.3, 0.7);
    add_term(first, most_relaxed - slow_room, false);
    add_term(first + 2, slow_room, true);
    return;
  }
  if (model.material.prony_terms() == 0) parameters.insert(parameters.end(), {0.3, longest / 6});
  double others = 0;
  for (std::size_t i = first + 2; i < parameters.size(); i += 2) others += parameters[i];
  add_term(first, std::max(2e-3, most_relaxed * (1 - others)), true);
}

/// The cells of a volume are large against a lesion, so its fields run smoothly from one cell's centre to the
/// next.
Field::Level level_on(const Problem& problem) {
  Field::Level level{.lines = problem.lines, .interpolated = problem.lines.size() == 3};
  for (std::vector<double>& lines : level.lines) {
    if (!level.interpolated) break;
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) lines[i] = (lines[i] + lines[i + 1]) / 2;
    lines.pop_back();
  }
  return level;
}

}  // namespace

Unknowns Model::on(const Problem& problem) const {
  std::vector<Variable> placed = variables;
  for (Variable& variable : placed) {
    variable.part_of_cell =
        variable.is_field ? problem.part_of_cell : std::vector(problem.domain->cell_count(), 0);
  }
  return {problem,
          {.kinds = {material}, .stiffness = std::vector(problem.domain->cell_count(), stiffness)},
          std::move(placed)};
}

double strain_reached(const std::vector<Noise>& noise) {
  double strain = 0;
  for (const Noise& own : noise) strain = std::fmax(strain, std::abs(own.typical_strain));
  return std::clamp(strain > 0 ? strain : 0.2, 0.03, 0.5);
}

Material unit_material(const Study& study) { return material::isotropic_solid(1, poisson_of(study)); }

Model choose_model(const Study& study, const std::vector<Noise>& noise, Behavior behavior,
                   const Options& options, const std::vector<ForceCurve::Term>& two_terms) {
  Model model{behavior, unit_material(study)};
  const double strain = strain_reached(noise);
  if (is_finite_strain(behavior) && !options.law.empty()) {
    model.material = options.start ? *options.start : mild_example_of(options.law, strain);
    model.material.parameters.resize(model.material.bulk_index() + 1);
    material::set_poisson(model.material, poisson_of(study));
    add_shape_of_law(model, strain);
  } else if (is_finite_strain(behavior) && !has_one_load_level(study, noise)) {
    model.material = material::neural_solid({.units = 1, .convex = false}, 1, poisson_of(study));
    if (options.start) imitate(*options.start, strain, model.material);
    add_neural_shape(model, strain);
  }
  if (study.body && std::isnan(study.body->poisson) && !study.uniform) add_poisson_field(model);
  if (!has_memory(behavior)) return model;
  if (options.start) {
    const std::vector<double>& given = options.start->parameters;
    model.material.parameters.insert(model.material.parameters.end(),
                                     given.begin() + options.start->bulk_index() + 1, given.end());
  }
  add_memory(model, study, two_terms);
  return model;
}

Solid solid_of(const Problem& problem, const Unknowns& unknowns, std::span<const double> values) {
  Solid solid{.material = unknowns.material(), .finite_strain = problem.domain->kinematics().finite_strain};
  for (std::size_t v = 0; v < unknowns.variables().size(); ++v) {
    const Variable& variable = unknowns.variables()[v];
    if (variable.parameter != Variable::stiffness && unknowns.parts(v) == 1) {
      solid.material.parameters[variable.parameter] = variable.property(values[unknowns.first(v)]);
      continue;
    }
    Field::Level level = level_on(problem);
    for (int cell = 0; cell < problem.domain->cell_count(); ++cell) {
      const double value = values[unknowns.index(v, cell)];
      level.weights.push_back(variable.parameter == Variable::stiffness ? value : variable.property(value));
    }
    if (level.interpolated && variable.parameter == Variable::stiffness)
      level.weights = sharpened(problem.links, level.weights);
    Field& field = variable.parameter == Variable::stiffness ? solid.log_stiffness
                                                             : solid.parameter_fields[variable.parameter];
    field.levels.push_back(problem.lines.empty() ? level_of_cells(problem, level.weights) : std::move(level));
  }
  return solid;
}

}  // namespace palpate::inverse
