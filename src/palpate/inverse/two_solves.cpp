#include "palpate/inverse/two_solves.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "palpate/core/parallel.h"
#include "palpate/material/parameters.h"

namespace palpate::inverse {
namespace {

/// Of a solve's residual. The cost errs by its square.
constexpr double tolerance = 1e-5;

std::size_t control_of(const Setup& setup, std::size_t gauge) {
  return std::ranges::find(setup.controls, setup.gauges[gauge]) - setup.controls.begin();
}

/// Every control with a gauge, but for one on each axis along which nothing else would hold the body.
std::vector<TwoSolves::Handle> find_handles(const fem::Domain& domain, const Setup& setup) {
  std::array<std::size_t, 3> held{};
  for (int dof = 0; dof < domain.dof_count(); ++dof)
    held[dof % domain.dimension()] += setup.supports->unknown_of(dof) < 0 ? 1 : 0;
  std::vector<TwoSolves::Handle> handles;
  for (std::size_t gauge = 0; gauge < setup.gauges.size(); ++gauge) {
    const std::vector<int>& dofs = setup.gauges[gauge];
    std::size_t& left = held[dofs[0] % domain.dimension()];
    if (left == dofs.size()) continue;
    left -= dofs.size();
    handles.push_back({control_of(setup, gauge), gauge, dofs[0]});
  }
  return handles;
}

/// The set-up's supports, with each handle free to move as one.
std::shared_ptr<const fem::Supports> release(const Problem& problem, const Setup& setup,
                                             const std::vector<TwoSolves::Handle>& handles) {
  std::vector<bool> released(problem.domain->dof_count());
  std::vector<int> frame;
  std::vector<std::vector<int>> others;
  for (const TwoSolves::Handle& handle : handles) {
    const std::vector<int>& dofs = setup.controls[handle.control];
    for (const int dof : dofs) released[dof] = true;
    (handle.dof == setup.sampling.frame_dof() ? frame : others.emplace_back()) = dofs;
  }
  std::vector<int> held;
  for (int dof = 0; dof < released.size(); ++dof) {
    if (setup.supports->unknown_of(dof) < 0 && !released[dof]) held.push_back(dof);
  }
  return std::make_shared<fem::Supports>(problem.domain, held, frame, others);
}

/// The force that shears a typical cell by 1 mm, in N.
double cell_stiffness(const Problem& problem, const fem::Materials& materials) {
  const fem::Domain& domain = *problem.domain;
  double logarithms = 0;
  double count = 0;
  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    if (!problem.seen[cell]) continue;
    const std::vector<double>& weights = domain.shapes()[domain.shape_of(cell)].weights;
    logarithms += std::log(materials.at(cell).stiffness * std::reduce(weights.begin(), weights.end()));
    count += 1;
  }
  return material::shear_modulus(materials.kinds[0]) * std::exp(logarithms / count) /
         std::pow(problem.cell_size, 2);
}

/// How many cells a step's springs are shared among. Those of an image plane stand for the layers round it.
double tied_cells(const Problem& problem, const Step& step) {
  constexpr double layers_of_a_plane = 3;
  const auto seen = static_cast<double>(std::ranges::count(problem.seen, true));
  if (problem.lines.size() < 3) return seen;
  double measured = 0;
  for (int cell = 0; cell < problem.domain->cell_count(); ++cell)
    measured += problem.setup_of(step).sampling.points_in(cell).empty() ? 0 : 1;
  return std::min(seen, layers_of_a_plane * measured);
}

}  // namespace

TwoSolves::TwoSolves(const Problem& problem)
    : problem_(problem),
      force_prediction_(problem.observation_count),
      tied_prediction_(problem.observation_count) {
  std::map<std::pair<int, std::size_t>, std::shared_ptr<const fem::Supports>> made;
  for (const Step& step : problem.steps) {
    std::vector<Handle> handles = find_handles(*problem.domain, problem.setup_of(step));
    // A sheet under dead loads along two axes can be unstable at finite strain, so its grips take turns.
    const bool take_turns = problem.domain->kinematics().finite_strain && !handles.empty();
    const std::size_t turn = take_turns ? steps_.size() % handles.size() : 0;
    if (take_turns) handles = {handles[turn]};
    std::shared_ptr<const fem::Supports>& supports = made[{step.setup, turn}];
    if (!supports) supports = release(problem, problem.setup_of(step), handles);
    steps_.push_back({{fem::Equilibrium(supports)}, {fem::Equilibrium(supports)}, std::move(handles)});
  }
  std::vector<std::shared_ptr<const fem::Supports>> variants;
  variants.reserve(made.size());
  for (const auto& [key, supports] : made) variants.push_back(supports);
  if (problem.lines.size() == 3 && fem::SharedTangent::suits(variants)) joint_.emplace(std::move(variants));
}

bool TwoSolves::is_joint(const fem::Materials& materials) const {
  return joint_ && materials.kinds[0].prony_terms() == 0 && !problem_.domain->kinematics().finite_strain;
}

void TwoSolves::tie(const Misfit& misfit, const fem::Materials& materials, double firmness) {
  const fem::Domain& domain = *problem_.domain;
  const double cell_springs = firmness * cell_stiffness(problem_, materials);
  if (joint_) joint_->renew();
  parallel_for(steps_.size(), [&](std::size_t index) {
    const Step& step = problem_.steps[index];
    const Sampling& sampling = problem_.setup_of(step).sampling;
    const std::size_t size = domain.dofs_per_cell() + (sampling.frame_dof() >= 0 ? 1 : 0);
    const auto weights = std::span(misfit.weight()).subspan(step.first_observation, sampling.size());
    Pair& pair = steps_[index];
    const double all_weights = std::reduce(weights.begin(), weights.end());
    pair.energy_unit = all_weights > 0 ? cell_springs * tied_cells(problem_, step) / all_weights : 1;
    pair.springs.resize(sampling.size());
    std::vector<double> at_points(sampling.size());
    for (std::size_t i = 0; i < at_points.size(); ++i) {
      pair.springs[i] = pair.energy_unit * weights[i];
      at_points[i] = pair.springs[i] * misfit.target()[step.first_observation + i];
    }
    pair.cell_springs.assign(is_joint(materials) ? 0 : domain.cell_count() * size * size, 0);
    for (std::size_t cell = 0; cell < pair.cell_springs.size() / (size * size); ++cell)
      sampling.add_normal_matrix(cell, pair.springs, 1, &pair.cell_springs[cell * size * size], size);
    pair.pull.assign(domain.dof_count(), 0);
    sampling.add_transposed(at_points, pair.pull);
  });
}

double TwoSolves::firmness_for(const Misfit& misfit, double stress_error) const {
  const auto seen = static_cast<double>(std::ranges::count(problem_.seen, true));
  double largest = 0;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = problem_.steps[index];
    double work = 0;
    for (int cell = 0; cell < problem_.domain->cell_count(); ++cell)
      work += problem_.seen[cell] ? 2 * by_force(index).equilibrium.assembly().summary(cell).energy : 0;
    const double* weights = misfit.weight().data();
    largest = std::max(
        largest, work * std::reduce(weights + step.first_observation, weights + problem_.first_gauge(step)));
  }
  return stress_error * stress_error * largest / (seen * seen * cell_stiffness(problem_, materials_));
}

bool TwoSolves::remembers(std::size_t step) const {
  return materials_.kinds[0].prony_terms() > 0 && step > 0 && step < steps_.size() &&
         problem_.steps[step - 1].setup == problem_.steps[step].setup;
}

fem::Instant TwoSolves::instant(std::size_t step) const {
  return {*problem_.domain, materials_,
          remembers(step) ? by_force(step - 1).state.internal : std::span<const double>(),
          problem_.steps[step].time_step};
}

void TwoSolves::solve(fem::Materials materials, std::span<const double> loads) {
  materials_ = std::move(materials);
  for (Pair& pair : steps_) {
    for (Solve* solve : {&pair.by_force, &pair.by_displacement}) solve->state = solve->accepted;
  }
  for (std::size_t index = 0; index < steps_.size(); ++index) apply_loads(index, loads);
  if (is_joint(materials_)) return solve_jointly();
  if (materials_.kinds[0].prony_terms() > 0 || steps_[0].by_force.accepted.displacement.empty())
    return solve_in_order();
  parallel_for(2 * steps_.size(), [&](std::size_t task) { solve_one(task / 2, task % 2 == 1); });
}

void TwoSolves::accept() {
  for (Pair& pair : steps_) {
    for (Solve* solve : {&pair.by_force, &pair.by_displacement}) solve->accepted = solve->state;
  }
}

void TwoSolves::apply_loads(std::size_t index, std::span<const double> loads) {
  const Step& step = problem_.steps[index];
  std::vector<double>& load = steps_[index].load = step.load;
  load.resize(problem_.domain->dof_count());
  // A gauge whose grip is held has no say.
  std::vector<double> readings = step.force;
  for (const Handle& handle : handles(index)) {
    for (const int dof : problem_.setup_of(step).controls[handle.control]) load[dof] = 0;
    readings[handle.gauge] = load[handle.dof] = loads[step.first_control + handle.control];
  }
  for (std::vector<double>* prediction : {&force_prediction_, &tied_prediction_})
    std::ranges::copy(readings, prediction->begin() + problem_.first_gauge(step));
}

void TwoSolves::solve_in_order() {
  parallel_for(problem_.setups.size(), [&](int setup) {
    const fem::State* before = nullptr;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (problem_.steps[index].setup != setup) continue;
      fem::State& state = steps_[index].by_force.state;
      const Step& step = problem_.steps[index];
      const bool is_first = state.displacement.empty();
      if (is_first && before != nullptr) state = *before;
      // A grip that moves as one keeps the shape that it starts with.
      if (is_first && !step.motion.empty())
        fem::Equilibrium(problem_.setup_of(step).supports)
            .solve(instant(index), {step.motion, step.load}, state, 1e-3);
      solve_one(index, false);
      before = &state;
    }
  });
  parallel_for(steps_.size(), [&](std::size_t index) {
    fem::State& state = steps_[index].by_displacement.state;
    if (state.displacement.empty()) state = by_force(index).state;
    solve_one(index, true);
  });
}

void TwoSolves::solve_jointly() {
  std::vector<JointSolves::Case> cases;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    Pair& pair = steps_[index];
    const Sampling& sampling = problem_.setup_of(problem_.steps[index]).sampling;
    cases.push_back({pair.by_force.equilibrium, pair.by_force.state, force_on(index, false), sampling, {}});
    cases.push_back({pair.by_displacement.equilibrium, pair.by_displacement.state, force_on(index, true),
                     sampling, pair.springs});
  }
  joint_->solve(instant(0), cases);
  parallel_for(cases.size(), [&](std::size_t task) { predict(task / 2, task % 2 == 1); });
}

void TwoSolves::solve_one(std::size_t index, bool tied) {
  Pair& pair = steps_[index];
  Solve& solve = tied ? pair.by_displacement : pair.by_force;
  solve.equilibrium.solve(instant(index),
                          {problem_.steps[index].motion, force_on(index, tied),
                           tied ? pair.cell_springs : std::span<const double>()},
                          solve.state, tolerance);
  predict(index, tied);
}

std::vector<double> TwoSolves::force_on(std::size_t index, bool tied) const {
  std::vector<double> force = steps_[index].load;
  if (tied) std::ranges::transform(steps_[index].pull, force, force.begin(), std::plus<>());
  return force;
}

void TwoSolves::predict(std::size_t index, bool tied) {
  const Step& step = problem_.steps[index];
  const std::span<double> prediction = tied ? tied_prediction_ : force_prediction_;
  problem_.setup_of(step).sampling.apply((tied ? by_displacement(index) : by_force(index)).state.displacement,
                                         prediction.subspan(step.first_observation));
}

std::vector<std::span<const double>> TwoSolves::force_displacements() const {
  std::vector<std::span<const double>> displacements(steps_.size());
  for (std::size_t step = 0; step < steps_.size(); ++step)
    displacements[step] = by_force(step).state.displacement;
  return displacements;
}

double TwoSolves::stress_mismatch() const {
  double sum = 0;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    // The mean of the two solves' forces less the load, which unlike half their difference does not feel the
    // force solve's residual.
    const Solve& free = by_force(index);
    const Solve& tied = by_displacement(index);
    double work = 0;
    for (std::size_t dof = 0; dof < free.state.displacement.size(); ++dof) {
      const double mean =
          (tied.equilibrium.assembly().force()[dof] + free.equilibrium.assembly().force()[dof]) / 2;
      work +=
          (mean - steps_[index].load[dof]) * (tied.state.displacement[dof] - free.state.displacement[dof]);
    }
    sum += work / energy_unit(index);
  }
  return sum;
}

bool is_load_known(const Step& step) {
  return !(step.force.empty() && step.load.empty()) &&
         std::ranges::none_of(step.force, [](double force) { return std::isnan(force); });
}

std::vector<double> measured_loads(const Problem& problem) {
  std::vector<double> loads(problem.control_count);
  for (const Step& step : problem.steps) {
    for (std::size_t gauge = 0; gauge < step.force.size(); ++gauge)
      loads[step.first_control + control_of(problem.setup_of(step), gauge)] = step.force[gauge];
  }
  return loads;
}

}  // namespace palpate::inverse
