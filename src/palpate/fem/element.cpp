#include "palpate/fem/element.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "palpate/core/vectorize.h"
#include "palpate/material/volume.h"

namespace palpate::fem {
namespace {

/// A number for each of four nodes.
constexpr int lanes = 4;
using Vector = double __attribute__((vector_size(8 * lanes)));

template <int D, int Nodes, int Points>
class Element {
  static constexpr int entries = D * D;
  static constexpr int dofs = D * Nodes;
  static constexpr int nodes_at_once = std::min(Nodes, lanes);

 public:
  Element(const CellShape& shape, material::Kinematics kinematics, const ElementInput& input,
          const ElementOutput& output)
      : gradients_(shape.gradients.data()),
        weights_(shape.weights.data()),
        kinematics_(kinematics),
        in_(input),
        out_(output) {
    for (int q = 0; q < Points; ++q) {
#pragma GCC unroll 24
      for (int k = 0; k < dofs; ++k)
        weighted_[q][k % D][k / D / lanes][k / D % lanes] = weights_[q] * gradient(q, k / D, k % D);
    }
  }

  ElementSummary evaluate() {
    thread_local std::vector<double> stress_by_parameter;
    if (!out_.varied.empty()) stress_by_parameter.resize(Points * out_.varied.size() * entries);
    const std::span<double> by_parameter = out_.varied.empty() ? std::span<double>() : stress_by_parameter;
    const CellMaterial& cell = in_.material;

    find_strains();
    std::array<double, Points> energy;
    material::respond(*cell.material, kinematics_, {strain_, cell.parameters, in_.old_state, in_.time_step},
                      {.energy = energy,
                       .stress = stress_,
                       .tangent = out_.tangent.empty() ? std::span<double>() : tangent_,
                       .new_state = out_.new_state,
                       .varied = out_.varied,
                       .stress_by_parameter = by_parameter});
    ElementSummary summary;
    for (int q = 0; q < Points; ++q) summary.energy += weights_[q] * energy[q];
    if (kinematics_.leaves_volume_term()) add_volume_term(summary, by_parameter);
    summary.energy *= cell.stiffness * cell.strain_scale;

    if (!out_.force.empty()) integrate(stress_.data(), entries, cell.stiffness, out_.force.data());
    if (!out_.tangent.empty()) write_tangent(cell.stiffness / cell.strain_scale);
    for (std::size_t k = 0; k < out_.varied.size(); ++k) {
      integrate(&by_parameter[k * entries], out_.varied.size() * entries, cell.stiffness,
                &out_.force_by_parameter[k * dofs]);
    }
    for (std::size_t k = 0; k < out_.point_gradient.size(); ++k)
      out_.point_gradient[k] = strain_[k] * cell.strain_scale;
    for (std::size_t k = 0; k < out_.point_stress.size(); ++k)
      out_.point_stress[k] = stress_[k] * cell.stiffness;
    return summary;
  }

 private:
  double gradient(int point, int node, int axis) const {
    return gradients_[(point * Nodes + node) * D + axis];
  }

  /// The gradients of four nodes, times the point's weight.
  const Vector& weighted(int point, int axis, int first) const {
    return weighted_[point][axis][first / lanes];
  }

  void find_strains() {
    const double factor = 1 / in_.material.strain_scale;
    for (int q = 0; q < Points; ++q) {
      std::array<double, entries> sum{};
      for (int a = 0; a < Nodes; ++a) {
#pragma GCC unroll 9
        for (int k = 0; k < entries; ++k) sum[k] += in_.displacement[a * D + k / D] * gradient(q, a, k % D);
      }
#pragma GCC unroll 9
      for (int k = 0; k < entries; ++k) strain_[q * entries + k] = factor * sum[k];
    }
  }

  /// force_ai = factor ∫ stress_ij dN_a/dX_j, with `stride` numbers from one point's stress to the next.
  void integrate(const double* stress, std::size_t stride, double factor, double* force) const {
    for (int first = 0; first < Nodes; first += lanes) {
      Vector sum[D] = {};
      for (int q = 0; q < Points; ++q) {
#pragma GCC unroll 9
        for (int k = 0; k < entries; ++k) sum[k / D] += stress[q * stride + k] * weighted(q, k % D, first);
      }
#pragma GCC unroll 12
      for (int k = 0; k < nodes_at_once * D; ++k) force[first * D + k] = factor * sum[k % D][k / D];
    }
  }

  /// K_ai,bk = factor [∫ dN_a/dX_j A_ijkl dN_b/dX_l + the volume's term], for the nodes b from `first`.
  void write_tangent(int i, int k, int first, double factor) const {
    Vector volume_slopes{};
#pragma GCC unroll 4
    for (int b = 0; b < nodes_at_once; ++b) volume_slopes[b] = volume_slope_[(first + b) * D + k];
    Vector sum[Nodes];
#pragma GCC unroll 8
    for (int a = 0; a < Nodes; ++a) sum[a] = volume_stiffness_ * volume_slope_[a * D + i] * volume_slopes;
    for (int q = 0; q < Points; ++q) {
#pragma GCC unroll 3
      for (int j = 0; j < D; ++j) {
        const double* row = &tangent_[(q * entries + i * D + j) * entries + k * D];
        Vector half = row[0] * weighted(q, 0, first);
#pragma GCC unroll 2
        for (int l = 1; l < D; ++l) half += row[l] * weighted(q, l, first);
#pragma GCC unroll 8
        for (int a = 0; a < Nodes; ++a) sum[a] += gradient(q, a, j) * half;
      }
    }
    double* upper = &out_.tangent[i * dofs + first * D + k];
    double* lower = &out_.tangent[(first * D + k) * dofs + i];
#pragma GCC unroll 8
    for (int a = 0; a < Nodes; ++a) {
      const Vector values = factor * sum[a];
#pragma GCC unroll 4
      for (int b = 0; b < nodes_at_once; ++b)
        upper[a * D * dofs + b * D] = lower[b * D * dofs + a * D] = values[b];
    }
  }

  void write_tangent(double factor) const {
    for (int i = 0; i < D; ++i) {
      for (int k = i; k < D; ++k) {
        for (int first = 0; first < Nodes; first += lanes) write_tangent(i, k, first, factor);
      }
    }
  }

  void add_volume_term(ElementSummary& summary, std::span<double> stress_by_parameter) {
    std::array<double, Points * entries> cofactor;
    std::array<double, Points> change;
    // With the dimension known at compile time.
    const material::Kinematics kinematics{
        D == 2 ? material::StressState::plane_strain : material::StressState::solid,
        kinematics_.finite_strain};
    double volume = 0;
    double dilatation = 0;
    for (int q = 0; q < Points; ++q) {
      change[q] = material::volume_change(kinematics, &strain_[q * entries],
                                          std::span(cofactor).subspan(q * entries));
      volume += weights_[q];
      dilatation += weights_[q] * change[q];
    }
    dilatation /= volume;

    const CellMaterial& cell = in_.material;
    const std::size_t bulk_index = cell.material->bulk_index();
    const double bulk = cell.parameters[bulk_index];
    const bool incompressible = std::isinf(bulk);
    const double penalty = incompressible ? in_.penalty : bulk;
    summary.pressure = (incompressible ? in_.pressure : 0) + penalty * dilatation;
    summary.volume_error = incompressible ? dilatation : 0;
    summary.energy += volume * (summary.pressure - penalty * dilatation / 2) * dilatation;

    for (int k = 0; k < Points * entries; ++k) stress_[k] += summary.pressure * cofactor[k];
    for (std::size_t v = 0; v < out_.varied.size(); ++v) {
      for (int k = 0; out_.varied[v] == bulk_index && k < Points * entries; ++k) {
        stress_by_parameter[(k / entries * out_.varied.size() + v) * entries + k % entries] =
            dilatation * cofactor[k];
      }
    }
    if (out_.tangent.empty()) return;

    integrate(cofactor.data(), entries, 1 / volume, volume_slope_.data());
    volume_stiffness_ = volume * penalty;
    const double factor = penalty / cell.strain_scale;
    for (std::size_t i = 0; i < out_.pressure_gradient.size(); ++i)
      out_.pressure_gradient[i] = factor * volume_slope_[i];
    // d(cofactor)_ij / dF_kl = (C_ij C_kl - C_il C_kj) / J. With the last pressure, not the new one, this is
    // Newton's method on the mixed problem, whose steps a large bulk modulus does not shorten.
    for (int q = 0; kinematics_.finite_strain && q < Points; ++q) {
      const double* c = &cofactor[q * entries];
      const double pressure = in_.pressure / (1 + change[q]);
#pragma GCC unroll 81
      for (int index = 0; index < entries * entries; ++index) {
        const int i = index / entries / D, j = index / entries % D, k = index % entries / D, l = index % D;
        if (i == k || j == l) continue;
        tangent_[q * entries * entries + index] +=
            pressure * (c[i * D + j] * c[k * D + l] - c[i * D + l] * c[k * D + j]);
      }
    }
  }

  const double* gradients_;
  const double* weights_;
  material::Kinematics kinematics_;
  const ElementInput& in_;
  const ElementOutput& out_;
  std::array<double, Points * entries> strain_;
  std::array<double, Points * entries> stress_;
  std::array<double, Points * entries * entries> tangent_;
  Vector weighted_[Points][D][(Nodes + lanes - 1) / lanes] = {};
  /// The derivative of the mean dilatation, and the energy's second derivative by that.
  std::array<double, dofs> volume_slope_{};
  double volume_stiffness_ = 0;
};

}  // namespace

PALPATE_VECTORIZED ElementSummary evaluate_element(const Domain& domain, int cell, const ElementInput& input,
                                                   const ElementOutput& output) {
  const CellShape& shape = domain.shapes()[domain.shape_of(cell)];
  switch (domain.mesh().type) {
    case CellType::triangle:
      return Element<2, 3, 1>(shape, domain.kinematics(), input, output).evaluate();
    case CellType::quadrilateral:
      return Element<2, 4, 4>(shape, domain.kinematics(), input, output).evaluate();
    case CellType::tetrahedron:
      return Element<3, 4, 1>(shape, domain.kinematics(), input, output).evaluate();
    case CellType::hexahedron:
      break;
  }
  return Element<3, 8, 8>(shape, domain.kinematics(), input, output).evaluate();
}

}  // namespace palpate::fem
