#include "palpate/inverse/autoprogressive.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/mesh_grid.h"
#include "palpate/inverse/mesh_problem.h"
#include "palpate/inverse/self_training.h"
#include "palpate/inverse/uniform_training.h"
#include "palpate/material/neural.h"
#include "palpate/material/parameters.h"

namespace palpate::inverse {
namespace {

// Passes on one mesh end when the spatial network's outputs move by less than this on average, times their
// number, since the law's shape is less well determined than its scale.
constexpr double coarse_tolerance = 0.003;
constexpr double final_tolerance = 0.001;
constexpr int most_passes = 30;
/// A map that still moves by more than this in a pass has not converged.
constexpr double settled_change = 0.01;

/// A body under a given force buckles where its law loses its stiffness in shear, which for a unit's weight
/// `mix` on I2 is at 1 - mix + mix stretch² = 0. These bounds keep that beyond stretches of 0.6 and 1.35.
void keep_stable(Model& model) {
  for (Variable& variable : model.variables) {
    if (!material::network_of(*model.material.law) || variable.parameter == Variable::stiffness ||
        !material::describe_parameters(model.material)[variable.parameter].name.starts_with("mix"))
      continue;
    variable.lower = std::max(variable.lower, variable.unknown(-1.2));
    variable.upper = std::min(variable.upper, variable.unknown(1.5));
  }
}

/// Adds a hat unit at the centre of each of a level's boxes, so that the field has their values there.
void add_level(Field::Level level, Field& field) {
  for (std::vector<double>& lines : level.lines) {
    if (level.interpolated) break;
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) lines[i] = (lines[i] + lines[i + 1]) / 2;
    lines.pop_back();
  }
  level.interpolated = true;
  double* weight = level.weights.data();
  for (const fem::Point& center : fem::grid_points(level.lines)) *weight++ -= field(center);
  field.levels.push_back(std::move(level));
}

/// From the parts of one problem to those of another.
std::vector<double> interpolated(const Problem& from, std::span<const double> part_values,
                                 const Problem& to) {
  std::vector<double> cell_values;
  cell_values.reserve(from.part_of_cell.size());
  for (const int part : from.part_of_cell) cell_values.push_back(part_values[part]);
  Field field;
  add_level(
      from.lines.empty() ? level_of_cells(from, cell_values) : Field::Level{from.lines, false, cell_values},
      field);
  std::vector<double> values(std::ranges::max(to.part_of_cell) + 1);
  for (int cell = 0; cell < to.domain->cell_count(); ++cell)
    values[to.part_of_cell[cell]] = field(to.domain->mesh().center(cell));
  return values;
}

std::unique_ptr<SelfTraining> refine(SelfTraining& coarse, const std::shared_ptr<const Problem>& problem) {
  const Unknowns& unknowns = coarse.unknowns();
  std::vector<double> values;
  for (std::size_t v = 0; v < unknowns.variables().size(); ++v) {
    const auto own = std::span(coarse.values()).subspan(unknowns.first(v), unknowns.parts(v));
    for (const double value :
         own.size() > 1 ? interpolated(coarse.problem(), own, *problem) : std::vector{own[0]})
      values.push_back(value);
  }
  values.insert(values.end(), coarse.values().begin() + unknowns.first_control(), coarse.values().end());
  auto training = std::make_unique<SelfTraining>(problem, coarse.model(), std::move(values));
  std::vector<double> logarithms = coarse.prior().edges().precision();
  for (double& value : logarithms) value = std::log(value);
  std::ranges::transform(interpolated(coarse.problem(), logarithms, *problem),
                         training->prior().edges().precision().begin(),
                         [](double logarithm) { return 1 / (std::exp(-logarithm) + 1e-4); });
  return training;
}

/// Takes what was learnt on one mesh into the networks. The scale gets a further level of units; the law's
/// shape, which must stay within its bounds between the units too, has only the last.
void take_in(const SelfTraining& training, Solid& solid) {
  const Problem& problem = training.problem();
  const Unknowns unknowns = training.model().on(problem);
  Solid by_cell = solid_of(problem, unknowns, training.values());
  solid.material = by_cell.material;
  solid.finite_strain = by_cell.finite_strain;
  for (const auto& [parameter, field] : by_cell.parameter_fields)
    add_level(field.levels[0], solid.parameter_fields[parameter] = {});
  // For a linear solid a strain scale is a compliance. Dividing a finite strain by it would not be objective.
  Field::Level& level = by_cell.log_stiffness.levels[0];
  if (training.model().variables.size() > 1 || solid.finite_strain)
    return add_level(level, solid.log_stiffness);
  for (double& logarithm : level.weights) logarithm = -logarithm;
  add_level(level, solid.log_strain_scale);
}

bool has_every_load(const Acquisition& acquisition) {
  bool has_any = !acquisition.nodal_force.values.empty() || !acquisition.pressures.empty();
  for (const Grip& grip : acquisition.grips) {
    for (const std::vector<double>& readings : grip.force) {
      if (std::ranges::any_of(readings, [](double force) { return std::isnan(force); })) return false;
      has_any |= std::ranges::any_of(readings, [](double force) { return force != 0; });
    }
  }
  return has_any;
}

/// Returns whether the passes met their limits.
bool run_passes(SelfTraining& training, bool plain_loop, double tolerance, std::vector<Iteration>& history,
                const Progress& progress) {
  const std::string stage = fmt::format("training on {} cells", training.problem().domain->cell_count());
  double last_misfit = 1e300;
  for (int count = 1; count <= most_passes; ++count) {
    progress.report(stage, 1 - std::pow(0.85, count - 1));
    const auto [misfit, change] = history.emplace_back(plain_loop ? training.plain_pass() : training.pass());
    const bool fits = misfit <= training.misfit_limit() || misfit > 0.995 * last_misfit;
    if (fits && (plain_loop || (change < tolerance && count > 2))) return true;
    last_misfit = misfit;
  }
  return history.back().change < settled_change;
}

}  // namespace

void check_autoprogressive(const Study& study, Behavior behavior, const Options& options) {
  if (options.plain_loop && behavior != Behavior::linear)
    throw InputError("the plain loop is only for linear studies; leave out --plain-loop");
  if (options.pretrain_modulus <= 0) throw InputError("the pretraining modulus must be positive");
  if (options.plain_loop && (study.uniform || std::isnan(study.body.value_or(Body()).poisson)))
    throw InputError(
        "the plain loop only maps the modulus, at a known Poisson's ratio; leave out --plain-loop");
  if (options.plain_loop && study.body && study.body->dimension() == 3)
    throw InputError("the plain loop is only for 2-D bodies; leave out --plain-loop");
  if (study.uniform && has_memory(behavior)) {
    throw InputError(
        "the autoprogressive method learns a uniform law only for a body without memory; use --method "
        "model-based");
  }
  for (const Acquisition& acquisition : study.acquisitions) {
    if (has_mesh(study) && !has_every_load(acquisition)) {
      throw InputError(
          "{}: on a mesh the autoprogressive method needs a force, a pressure or nodal forces at every step; "
          "use --method model-based",
          acquisition.name);
    }
  }
  if (!study.body) {
    throw InputError(
        "the autoprogressive method needs a [body], since its force solve must know what holds the tissue; "
        "describe the body and the probe, or use --method model-based");
  }
}

double pretrain_modulus(const Options& options) {
  constexpr double soft_tissue = 10;
  return std::isnan(options.pretrain_modulus) ? soft_tissue : options.pretrain_modulus;
}

TrainedNetworks train_networks(const Study& study, const std::vector<Noise>& noise, Model model,
                               std::span<const double> cell_sizes, const Options& options,
                               const Progress& progress) {
  keep_stable(model);
  TrainedNetworks result;
  std::unique_ptr<SelfTraining> training;
  for (const double cell_size : cell_sizes) {
    const auto problem =
        std::make_shared<const Problem>(build_problem(study, noise, cell_size, model.behavior));
    if (training) {
      training = refine(*training, problem);
    } else {
      const std::vector<double> loads =
          train_as_uniform(study, noise, *problem, pretrain_modulus(options), model, progress);
      std::vector<double> values = model.on(*problem).start();
      values.insert(values.end(), loads.begin(), loads.end());
      training = std::make_unique<SelfTraining>(problem, model, std::move(values));
    }
    const double tolerance = (cell_size == cell_sizes.back() ? final_tolerance : coarse_tolerance) *
                             static_cast<double>(model.variables.size());
    result.converged = run_passes(*training, options.plain_loop, tolerance, result.history, progress);
    take_in(*training, result.solid);
  }
  return result;
}

bool has_spatial_network(const Solid& solid) {
  // A model-based map has one level, which is interpolated only in 3-D.
  const std::vector<Field::Level>& levels = solid.log_stiffness.levels;
  return !solid.log_strain_scale.levels.empty() || levels.size() > 1 ||
         (levels.size() == 1 && levels[0].interpolated && levels[0].lines.size() == 2);
}

}  // namespace palpate::inverse
