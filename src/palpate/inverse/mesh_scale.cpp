#include "palpate/inverse/mesh_scale.h"

#include <array>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/fit.h"
#include "palpate/inverse/model.h"
#include "palpate/material/parameters.h"
#include "palpate/material/virtual_test.h"

namespace palpate::inverse {

double stiffness_for_forces(const Study& study, const std::vector<Noise>& noise,
                            const material::Material& material, double cell_size) {
  const auto problem = std::make_shared<const Problem>(build_problem(study, noise, cell_size));
  const Model model{.material = material::isotropic_solid(material::youngs_modulus(material),
                                                          material::poissons_ratio(material)),
                    .variables = {{.is_field = false}}};
  std::vector<double> direction(1 + problem->control_count);
  Fit fit(problem, model.on(*problem), direction);
  fit.reweigh();
  // A factor s moves a force by (s - 1) times its slope, and a displacement by (1 - 1 / s) times its own.
  direction[0] = 1;
  const std::vector<double> slopes = fit.forward().apply(direction);
  std::array<double, 2> products{};
  std::array<double, 2> squares{};
  bool is_loaded = false;
  for (const Step& step : problem->steps) {
    is_loaded |= !step.load.empty();
    for (std::size_t i = step.first_observation; i < problem->first_gauge(step) + step.force.size(); ++i) {
      if (fit.misfit().weight()[i] == 0) continue;
      const bool is_force = i >= problem->first_gauge(step);
      products[is_force] += slopes[i] * (fit.misfit().target()[i] - fit.forward().prediction()[i]);
      squares[is_force] += slopes[i] * slopes[i];
    }
  }
  if (const double by_loads = 1 / (1 - products[0] / squares[0]); is_loaded && by_loads > 0) return by_loads;
  if (const double by_forces = std::abs(1 + products[1] / squares[1]); std::isnormal(by_forces))
    return by_forces;
  if (!is_loaded) return 1;
  throw InputError(
      "the body moves against its loads, so one of the two has the wrong sign; a nodal force is positive "
      "along its axis, and a pressure when it pushes on the surface");
}

}  // namespace palpate::inverse
