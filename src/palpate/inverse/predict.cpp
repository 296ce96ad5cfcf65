#include "palpate/inverse/predict.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "palpate/core/error.h"
#include "palpate/fem/equilibrium.h"
#include "palpate/fem/locator.h"
#include "palpate/inverse/memory.h"
#include "palpate/material/parameters.h"

namespace palpate::inverse {
namespace {

using Kinds = std::span<const material::Material>;

/// With sides of a >= b >= c nodes, a factorisation costs b c² for each node, and multigrid the root of the
/// bulk modulus over the shear modulus. The constants are measured.
bool suits_multigrid(std::vector<double> sides, Kinds kinds, bool finite_strain) {
  if (sides.size() < 3) return false;
  double ratio = 1;
  double softest = HUGE_VAL;
  double stiffest = 0;
  for (const material::Material& kind : kinds) {
    const double shear = material::shear_modulus(kind);
    ratio = std::max(ratio, kind.bulk_modulus() / shear);
    softest = std::min(softest, shear);
    stiffest = std::max(stiffest, shear);
  }
  // Beyond this, single precision loses the softest tissue's stiffness beside the stiffest's bulk modulus.
  if (!(ratio * stiffest / softest < 1e5)) return false;
  std::ranges::sort(sides);
  const double factorizations = finite_strain ? 4 : 1;
  return factorizations * sides[1] * sides[0] * sides[0] > 500 * std::sqrt(ratio);
}

double bytes_needed(const std::vector<double>& sides, Kinds kinds, material::Kinematics kinematics,
                    bool multigrid) {
  const double dimension = kinematics.dimension();
  const double corners = std::exp2(dimension);
  const double dofs = dimension * corners;
  // For each cell: the mesh and the fields; its own tangent; and four copies of its internal variables.
  double numbers = 4 * dofs;
  double internal = 0;
  bool is_proportional = !kinematics.finite_strain;
  for (const material::Material& kind : kinds) {
    internal = std::max(internal, corners * static_cast<double>(material::state_size(kind, kinematics)));
    is_proportional &= kind.law->is_hookean && std::isfinite(kind.bulk_modulus()) && internal == 0;
  }
  numbers += (is_proportional ? 0 : dofs * (dofs + 1)) + 4 * internal + (multigrid ? 130 : 2 * dofs);
  double nodes = 1;
  for (const double side : sides) nodes *= side;
  return sizeof(double) * numbers * nodes + (multigrid ? 0 : factor_bytes(sides, dimension));
}

/// Appends the probe's force and the displacements at the points, times `factor`.
using Record = std::function<void(const fem::Equilibrium&, const fem::State&, double factor)>;

void take_steps(fem::Equilibrium equilibrium, const fem::Materials& materials, const Press& press,
                std::span<const int> pressed, const Record& record, const Progress& progress) {
  const fem::Domain& domain = equilibrium.supports().domain();
  fem::State state;
  std::vector<double> moved(domain.dof_count());
  // The travel at which a linear body without memory was solved, to which its other steps are in proportion.
  double scalable = 0;
  for (std::size_t step = 0; step < press.travel.size(); ++step) {
    progress.report("solving", static_cast<double>(step) / static_cast<double>(press.travel.size()));
    if (scalable != 0) {
      record(equilibrium, state, press.travel[step] / scalable);
      continue;
    }
    for (const int dof : pressed) moved[dof] = press.travel[step];
    const std::vector<double> past = state.internal;
    const double elapsed = press.time.empty() ? 0 : press.time[step] - (step > 0 ? press.time[step - 1] : 0);
    const fem::Instant instant(domain, materials, past, elapsed);
    equilibrium.solve(instant, {.displacement = moved}, state);
    record(equilibrium, state, 1);
    if (instant.is_linear() && instant.state_size() == 0) scalable = press.travel[step];
  }
}

}  // namespace

Prediction predict(const Body& body, const fem::Axes& lines, const fem::Materials& materials,
                   const Press& press, std::span<const fem::Point> points, const Progress& progress) {
  const material::Kinematics kinematics{body.model, press.finite_strain};
  const auto domain = std::make_shared<fem::Domain>(fem::box_mesh(lines), kinematics, body.thickness);
  const BoxSupports box = box_supports(lines, body, press.probe);
  std::vector<int> held = box.fixed;
  held.insert(held.end(), box.pressed.begin(), box.pressed.end());
  const auto supports = std::make_shared<fem::Supports>(domain, held);
  const std::vector<fem::Location> locations = fem::locate(domain->mesh(), points);

  const Prediction empty{.displacement = {.shape = {press.travel.size(), points.size(),
                                                    static_cast<std::size_t>(body.dimension())}}};
  Prediction prediction = empty;
  const Record record = [&](const fem::Equilibrium& equilibrium, const fem::State& state, double factor) {
    double& force = prediction.force.emplace_back();
    for (const int dof : box.pressed) force += factor * equilibrium.assembly().force()[dof];
    for (const fem::Location& location : locations) {
      for (int component = 0; component < body.dimension(); ++component) {
        prediction.displacement.values.push_back(
            location.cell < 0
                ? missing
                : factor * fem::interpolate(domain->mesh(), location, state.displacement, component));
      }
    }
  };

  std::vector<double> sides;
  for (const std::vector<double>& axis : lines) sides.push_back(static_cast<double>(axis.size()));
  if (suits_multigrid(sides, materials.kinds, press.finite_strain)) {
    try {
      take_steps(fem::Equilibrium(supports, lines), materials, press, box.pressed, record, progress);
      return prediction;
    } catch (const ConvergenceError&) {
      // A law can stiffen past what multigrid resolves.
      if (!fits_in_memory(bytes_needed(sides, materials.kinds, kinematics, false))) throw;
      prediction = empty;
    }
  }
  take_steps(fem::Equilibrium(supports), materials, press, box.pressed, record, progress);
  return prediction;
}

double prediction_bytes(const Body& body, double cell_size, Kinds kinds, bool finite_strain) {
  std::vector<double> sides(body.size.begin(), body.size.end());
  for (double& side : sides) side = std::max(2.0, std::round(side / cell_size)) + 1;
  return bytes_needed(sides, kinds, {body.model, finite_strain},
                      suits_multigrid(sides, kinds, finite_strain));
}

}  // namespace palpate::inverse
