#include "palpate/inverse/forward.h"

#include <algorithm>

#include "palpate/core/parallel.h"
#include "palpate/material/law.h"

namespace palpate::inverse {
namespace {

double sum_at(std::span<const int> dofs, std::span<const double> field) {
  double sum = 0;
  for (const int dof : dofs) sum += field[dof];
  return sum;
}

bool is_always_linear(const Unknowns& unknowns) {
  const material::Material& material = unknowns.material();
  const bool keeps_shape = std::ranges::all_of(unknowns.variables(), [](const Variable& variable) {
    return variable.parameter == Variable::stiffness;
  });
  return material.law->is_hookean || (keeps_shape && material.law->is_straight(material.parameters.data()));
}

}  // namespace

Forward::Forward(const Problem& problem, const Unknowns& unknowns)
    : problem_(problem),
      unknowns_(unknowns),
      sensitivity_size_(unknowns.variables().size() * problem.domain->dofs_per_cell()),
      prediction_(problem.observation_count) {
  if (problem.steps.size() > 1 && is_always_linear(unknowns) && !problem.domain->kinematics().finite_strain &&
      !has_memory()) {
    std::vector<std::shared_ptr<const fem::Supports>> supports;
    supports.reserve(problem.setups.size());
    for (const Setup& setup : problem.setups) supports.push_back(setup.supports);
    if (fem::SharedTangent::suits(supports))
      shared_tangent_ = std::make_unique<fem::SharedTangent>(std::move(supports));
  }
  for (const Step& step : problem.steps) {
    const bool follows = (has_memory() || shared_tangent_) && !steps_.empty() &&
                         problem.steps[steps_.size() - 1].setup == step.setup;
    if (!follows) chain_starts_.push_back(steps_.size());
    steps_.push_back({fem::Equilibrium(problem.setup_of(step).supports, shared_tangent_.get())});
  }
  chain_starts_.push_back(steps_.size());
}

void Forward::for_chains(const std::function<void(std::size_t, std::size_t)>& work) const {
  parallel_for(chain_starts_.size() - 1,
               [&](std::size_t chain) { work(chain_starts_[chain], chain_starts_[chain + 1]); });
}

fem::Instant Forward::instant(std::size_t step) const {
  const bool starts = !has_memory() || std::ranges::binary_search(chain_starts_, step);
  return {*problem_.domain, materials_, starts ? std::span<const double>() : state(step - 1).internal,
          problem_.steps[step].time_step};
}

std::vector<double> Forward::moved_dofs(const Step& step, std::span<const double> values) const {
  std::vector<double> moved(problem_.domain->dof_count());
  const auto& controls = problem_.setup_of(step).controls;
  for (std::size_t control = 0; control < controls.size(); ++control) {
    for (const int dof : controls[control])
      moved[dof] = values[unknowns_.first_control() + step.first_control + control];
  }
  return moved;
}

void Forward::observe(const Step& step, std::span<const double> displacement, std::span<const double> force,
                      std::span<double> observations) const {
  const Setup& setup = problem_.setup_of(step);
  setup.sampling.apply(displacement, observations.subspan(step.first_observation));
  for (std::size_t gauge = 0; gauge < setup.gauges.size(); ++gauge) {
    observations[problem_.first_gauge(step) + gauge] = sum_at(setup.gauges[gauge], force);
  }
}

void Forward::solve(std::span<const double> values) {
  materials_ = unknowns_.materials(values);
  if (shared_tangent_) shared_tangent_->factorize(instant(0));
  for_chains([&](std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
      const Step& step = problem_.steps[index];
      Solution& solution = steps_[index];
      solution.state =
          solution.accepted.displacement.empty() && index > first ? state(index - 1) : solution.accepted;
      std::vector<double> held = moved_dofs(step, values);
      std::ranges::transform(step.motion, held, held.begin(), std::plus<>());
      // The last iterate's tangent serves the products, so it must be close to the solution.
      solution.equilibrium.solve(instant(index), {held, step.load}, solution.state, 1e-7);
      observe(step, solution.state.displacement, assembly(index).force(), prediction_);
    }
  });
}

void Forward::add_force(std::size_t index, std::span<const double> direction, std::span<double> force) const {
  const fem::Domain& domain = *problem_.domain;
  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    for (std::size_t v = 0; v < unknowns_.variables().size(); ++v) {
      const int unknown = unknowns_.index(v, cell);
      if (unknown < 0 || direction[unknown] == 0) continue;
      const double* column = sensitivity(index, cell) + v * domain.dofs_per_cell();
      for (const int dof : domain.dofs(cell)) force[dof] += direction[unknown] * *column++;
    }
  }
}

void Forward::respond(std::size_t first, std::size_t end, bool backwards, const StepFields& before,
                      const StepFields& after) const {
  const std::size_t dofs = problem_.domain->dof_count();
  const std::size_t together = has_memory() ? 1 : end - first;
  for (std::size_t done = 0; done < end - first; done += together) {
    const std::size_t start = backwards ? end - done - together : first + done;
    std::vector<double> force(together * dofs);
    std::vector<double> displacement(together * dofs);
    const auto for_each_step = [&](const StepFields& work) {
      parallel_for(together, [&](std::size_t i) {
        work(start + i, std::span(force).subspan(i * dofs, dofs),
             std::span(displacement).subspan(i * dofs, dofs));
      });
    };
    for_each_step(before);
    equilibrium(start).balance(force, displacement);
    for_each_step(after);
  }
}

std::vector<double> Forward::apply(std::span<const double> direction) const {
  std::vector<double> result(problem_.observation_count);
  for_chains([&](std::size_t first, std::size_t end) {
    History::Carried carried;
    const auto load = [&](std::size_t index, std::span<double> force, std::span<double> displacement) {
      add_force(index, direction, force);
      if (has_memory() && index > first) steps_[index].history.add_remembered_force(carried, force);
      std::ranges::copy(moved_dofs(problem_.steps[index], direction), displacement.begin());
    };
    const auto read = [&](std::size_t index, std::span<double> force, std::span<double> displacement) {
      observe(problem_.steps[index], displacement, force, result);
      if (has_memory() && index + 1 < end) steps_[index].history.remember(displacement, carried);
    };
    respond(first, end, false, load, read);
  });
  return result;
}

void Forward::add_gradient(std::size_t index, std::span<const double> adjoint,
                           std::span<const double> reactions, std::span<double> gradient) const {
  const fem::Domain& domain = *problem_.domain;
  const Step& step = problem_.steps[index];
  std::size_t control = unknowns_.first_control() + step.first_control;
  for (const std::vector<int>& dofs : problem_.setup_of(step).controls)
    gradient[control++] += sum_at(dofs, reactions);
  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    for (std::size_t v = 0; v < unknowns_.variables().size(); ++v) {
      if (unknowns_.index(v, cell) < 0) continue;
      const double* column = sensitivity(index, cell) + v * domain.dofs_per_cell();
      double sum = 0;
      for (const int dof : domain.dofs(cell)) sum += adjoint[dof] * *column++;
      gradient[unknowns_.index(v, cell)] += sum;
    }
  }
}

std::vector<double> Forward::apply_transposed(std::span<const double> weights) const {
  std::vector<std::vector<double>> parts(steps_.size());
  for_chains([&](std::size_t first, std::size_t end) {
    History::Carried carried;
    // The adjoint field is held at the gauges' weights, and balances the points' weights.
    const auto load = [&](std::size_t index, std::span<double> force, std::span<double> adjoint) {
      const Step& step = problem_.steps[index];
      const Setup& setup = problem_.setup_of(step);
      for (std::size_t gauge = 0; gauge < setup.gauges.size(); ++gauge) {
        for (const int dof : setup.gauges[gauge]) adjoint[dof] = weights[problem_.first_gauge(step) + gauge];
      }
      setup.sampling.add_transposed(weights.subspan(step.first_observation), force);
      if (has_memory() && index + 1 < end) steps_[index].history.add_adjoint_force(carried, force);
    };
    const auto read = [&](std::size_t index, std::span<double> force, std::span<double> adjoint) {
      if (has_memory() && index > first) steps_[index].history.remember_adjoint(adjoint, carried);
      std::vector<double>& part = parts[has_memory() ? first : index];
      part.resize(unknowns_.size());
      add_gradient(index, adjoint, force, part);
    };
    respond(first, end, true, load, read);
  });
  std::vector<double> result(unknowns_.size());
  for (const std::vector<double>& part : parts)
    std::ranges::transform(part, result, result.begin(), std::plus<>());
  return result;
}

}  // namespace palpate::inverse
