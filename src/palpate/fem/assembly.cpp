#include "palpate/fem/assembly.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "palpate/core/parallel.h"
#include "palpate/core/vectorize.h"
#include "palpate/material/law.h"
#include "palpate/material/parameters.h"

namespace palpate::fem {
namespace {

constexpr std::size_t cells_per_task = 256;

/// In shear moduli. Each update of the pressure then gains about three digits, and the tangent stays well
/// conditioned.
constexpr double incompressible_penalty = 1e4;

/// product = factor x matrix x vector, for a symmetric matrix.
PALPATE_VECTORIZED void multiply(std::size_t size, double factor, const double* matrix, const double* vector,
                                 double* product) {
  for (std::size_t i = 0; i < size; ++i, matrix += size) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t j = 0; j < size; ++j) sum += matrix[j] * vector[j];
    product[i] = factor * sum;
  }
}

}  // namespace

Instant::Instant(const Domain& domain, const Materials& materials, std::span<const double> old_internal,
                 double time_step)
    : domain_(domain), materials_(materials), old_internal_(old_internal), time_step_(time_step) {
  const material::Kinematics kinematics = domain.kinematics();
  is_linear_ = !kinematics.finite_strain;
  bool has_penalty = false;
  for (const material::Material& kind : materials.kinds) {
    state_size_ = std::max(state_size_, material::state_size(kind, kinematics) * domain.points_per_cell());
    const bool penalised = kinematics.leaves_volume_term() && std::isinf(kind.bulk_modulus());
    penalties_.push_back(penalised ? incompressible_penalty * material::shear_modulus(kind) : 0);
    has_penalty |= penalised;
    is_linear_ &=
        materials.parameters.empty() ? kind.law->is_straight(kind.parameters.data()) : kind.law->is_hookean;
  }
  is_proportional_ = is_linear_ && !has_penalty && state_size_ == 0 &&
                     materials.kinds.size() * domain.shapes().size() <= domain.cell_count() &&
                     materials.parameters.empty() && materials.strain_scale.empty();
}

std::span<const double> Instant::old_state(int cell) const {
  static const std::array<double, most_nodes * 6 * (material::most_prony_terms + 1)> at_rest{};
  return old_internal_.empty() ? std::span(at_rest).first(state_size_)
                               : old_internal_.subspan(cell * state_size_, state_size_);
}

ElementSummary Instant::evaluate(int cell, const State& state, const ElementOutput& output) const {
  const auto displacement = domain_.gather(cell, state.displacement);
  return evaluate_element(domain_, cell,
                          {.material = materials_.at(cell),
                           .displacement = displacement,
                           .pressure = state.pressure.empty() ? 0 : state.pressure[cell],
                           .penalty = penalties_[materials_.kind(cell)],
                           .old_state = old_state(cell),
                           .time_step = time_step_},
                          output);
}

void Assembly::evaluate(const Instant& instant, const State& state) {
  const Domain& domain = instant.domain();
  dofs_ = domain.dofs_per_cell();
  cell_forces_.resize(domain.cell_count() * dofs_);
  summaries_.resize(domain.cell_count());
  tangent_of_cell_.resize(domain.cell_count());
  factors_.assign(domain.cell_count(), 1);
  internal_.resize(domain.cell_count() * instant.state_size());
  pressure_gradients_.clear();
  instant.is_proportional() ? evaluate_proportional(instant, state) : evaluate_each(instant, state);

  force_.assign(domain.dof_count(), 0);
  domain.add_to_dofs(cell_forces_, force_);
  force_scale_ =
      std::sqrt(std::transform_reduce(cell_forces_.begin(), cell_forces_.end(), cell_forces_.begin(), 0.0));
}

std::span<double> Assembly::room_for_tangents(std::size_t count) {
  const std::size_t size = count * dofs_ * dofs_;
  if (size != std::exchange(tangent_room_, size)) tangents_ = sparse::allocate(size);
  return {tangents_.get(), size};
}

void Assembly::evaluate_proportional(const Instant& instant, const State& state) {
  const Domain& domain = instant.domain();
  const std::size_t square = dofs_ * dofs_;
  const std::vector<material::Material>& kinds = instant.materials().kinds;
  const std::size_t count = domain.shapes().size() * kinds.size();
  const std::span<double> tangents = room_for_tangents(count);
  const std::array<double, most_dofs> at_rest{};
  parallel_chunks(count, cells_per_task, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const material::Material& material = kinds[index % kinds.size()];
      evaluate_element(domain, domain.shapes()[index / kinds.size()].example,
                       {.material = {&material, material.parameters}, .displacement = at_rest},
                       {.tangent = tangents.subspan(index * square, square)});
    }
  });
  parallel_chunks(domain.cell_count(), 4 * cells_per_task, [&](int begin, int end) {
    for (int cell = begin; cell < end; ++cell) {
      tangent_of_cell_[cell] = domain.shape_of(cell) * std::ssize(kinds) + instant.materials().kind(cell);
      factors_[cell] = instant.materials().at(cell).stiffness;
      const auto displacement = domain.gather(cell, state.displacement);
      double* force = &cell_forces_[cell * dofs_];
      multiply(dofs_, factors_[cell], tangent(cell).values, displacement.data(), force);
      summaries_[cell] = {.energy = std::inner_product(force, force + dofs_, displacement.begin(), 0.0) / 2};
    }
  });
}

void Assembly::evaluate_each(const Instant& instant, const State& state) {
  const Domain& domain = instant.domain();
  const std::span<double> tangents = room_for_tangents(domain.cell_count());
  if (domain.kinematics().leaves_volume_term()) pressure_gradients_.resize(cell_forces_.size());
  std::iota(tangent_of_cell_.begin(), tangent_of_cell_.end(), 0);
  parallel_chunks(domain.cell_count(), cells_per_task, [&](int begin, int end) {
    for (int cell = begin; cell < end; ++cell) {
      const auto share = [&](std::span<double> all) {
        const std::size_t count = all.size() / domain.cell_count();
        return all.subspan(cell * count, count);
      };
      summaries_[cell] = instant.evaluate(cell, state,
                                          {.force = share(cell_forces_),
                                           .tangent = share(tangents),
                                           .pressure_gradient = share(pressure_gradients_),
                                           .new_state = share(internal_)});
    }
  });
}

double Assembly::largest_volume_error() const {
  double largest = 0;
  for (const ElementSummary& summary : summaries_)
    largest = std::max(largest, std::abs(summary.volume_error));
  return largest;
}

void Assembly::add_product(const Domain& domain, std::span<const int> cells, double factor,
                           std::span<const double> x, std::span<double> result) const {
  std::array<double, most_dofs> product;
  for (const int cell : cells) {
    multiply(dofs_, factor * factors_[cell], tangent(cell).values, domain.gather(cell, x).data(),
             product.data());
    for (std::size_t i = 0; i < dofs_; ++i) result[domain.dofs(cell)[i]] += product[i];
  }
}

void Assembly::advance(const Domain& domain, std::span<const double> step, State& state) const {
  for (std::size_t dof = 0; dof < step.size(); ++dof) state.displacement[dof] += step[dof];
  state.internal = internal_;
  if (pressure_gradients_.empty()) return;
  state.pressure.resize(domain.cell_count());
  for (int cell = 0; cell < domain.cell_count(); ++cell) {
    const double* gradient = &pressure_gradients_[cell * dofs_];
    state.pressure[cell] = summaries_[cell].pressure;
    for (std::size_t i = 0; !step.empty() && i < dofs_; ++i)
      state.pressure[cell] += gradient[i] * step[domain.dofs(cell)[i]];
  }
}

}  // namespace palpate::fem
