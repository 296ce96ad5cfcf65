#include "palpate/inverse/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "palpate/inverse/alternatives.h"
#include "palpate/inverse/behavior.h"
#include "palpate/inverse/mesh_diagnosis.h"
#include "palpate/inverse/strain_limits.h"
#include "palpate/material/neural.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

// Typical strains.
constexpr double impossible_strain = 0.6;
constexpr double doubtful_strain = 0.25;
constexpr double faint_strain = 1e-4;

// What a fit leaves, against the noise and a share of one cell's shortening.
constexpr double doubtful_excess = 1.5;
constexpr double excess_with_skin = 2.5;
constexpr double excessive_excess = 4;
constexpr double share_of_shortening = 0.03;

// Of a Skin.
constexpr double doubtful_skin = 0.1;
constexpr double doubtful_unevenness = 0.2;
constexpr double marked_skin = 0.4;
constexpr double impossible_skin = 6;

double largest_strain(const Problem& problem) {
  double strain = 0;
  for (const Setup& setup : problem.setups) strain = std::fmax(strain, std::abs(setup.noise.typical_strain));
  return strain;
}

/// The largest over acquisitions and components.
double residual_excess(const Fit& fit) {
  const Problem& problem = fit.problem();
  double excess = 0;
  for (int index = 0; index < problem.setups.size(); ++index) {
    const Noise& noise = problem.setups[index].noise;
    const double shortening = std::fmax(0, std::abs(noise.typical_strain)) * problem.cell_size;
    for (int component = 0; component < problem.domain->dimension(); ++component) {
      const double expected = std::hypot(noise.effective[component], share_of_shortening * shortening);
      excess = std::fmax(excess, fit.misfit().residual(index, component).deviation / expected);
    }
  }
  return excess;
}

/// A wrong support is made up for by false tissue beside it. These are differences of the log modulus in the
/// layers of cells in view that are nearest to the probe and to the base, whichever is larger.
struct Skin {
  /// Against the tissue three cells further in: the mean, and the largest.
  double contrast = 0;
  double peak = 0;
  /// Along the layer: the mean against its median.
  double unevenness = 0;
};

Skin find_skin(const Fit& fit) {
  const Problem& problem = fit.problem();
  Skin skin;
  if (problem.lines.empty() || problem.setups[0].gauges.empty()) return skin;
  const std::size_t layers = problem.lines.back().size() - 1;
  const std::size_t cells = problem.seen.size() / layers;
  const std::size_t top = (std::ranges::find(problem.seen, true) - problem.seen.begin()) / cells;
  const std::size_t bottom =
      (problem.seen.rend() - std::find(problem.seen.rbegin(), problem.seen.rend(), true) - 1) / cells;
  if (bottom < top + 7) return skin;
  for (const auto& [outer, inner] : {std::array{top, top + 3}, {bottom, bottom - 3}}) {
    std::vector<double> values;
    std::vector<double> further_in;

    for (std::size_t cell = 0; cell < cells; ++cell) {
      if (!problem.seen[outer * cells + cell]) continue;
      values.push_back(fit.values()[fit.unknowns().index(0, outer * cells + cell)]);
      further_in.push_back(fit.values()[fit.unknowns().index(0, inner * cells + cell)]);
    }
    // A lesion further in is no skin.
    const double usual = signal::median(further_in);
    std::vector<double> contrasts(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      contrasts[i] = std::min(std::abs(values[i] - further_in[i]), std::abs(values[i] - usual));
    const double level = signal::median(values);
    for (double& value : values) value = std::abs(value - level);
    skin = {std::max(skin.contrast, signal::mean(contrasts)),
            std::max(skin.peak, std::ranges::max(contrasts)),
            std::max(skin.unevenness, signal::mean(values))};
  }
  return skin;
}

std::string wrong_sign(const Study& study, const Reconstruction& result) {
  for (std::size_t index = 0; index < result.fits.size(); ++index) {
    const Acquisition& acquisition = study.acquisitions[index];
    double work = 0;
    for (std::size_t step = 0; step < std::min(acquisition.force.size(), result.fits[index].travel.size());
         ++step) {
      if (std::isfinite(acquisition.force[step]))
        work += acquisition.force[step] * result.fits[index].travel[step];
    }
    if (work < 0) {
      return fmt::format(
          "In {} the tissue moves against the force, so one of the two has the wrong sign. Force is positive "
          "when pressing, and axial displacement is positive away from the probe, which makes compression "
          "negative relative to the probe.",
          acquisition.name);
    }
  }
  return "";
}

std::string find_rejection(const Study& study, const Fit& fit, const Reconstruction& result,
                           double typical_modulus, const Progress& progress) {
  if (std::string message = wrong_sign(study, result); !message.empty()) return message;
  const double strain = largest_strain(fit.problem());
  if (strain > 0 && strain < faint_strain && typical_modulus > 1000) {
    return fmt::format(
        "The strain is only {:.1g}, which would make the modulus {:.3g} kPa. The displacements are probably "
        "in metres, not mm.",
        strain, typical_modulus);
  }
  if (strain > impossible_linear_strain && !fit.problem().domain->kinematics().finite_strain) {
    return fmt::format(
        "The strain reaches {:.0f}%, which is beyond a linear model. Set behavior = \"hyperelastic\" under "
        "[material] or leave it out, or use only the first steps. If the strain was smaller, the "
        "displacements are not in mm.",
        100 * strain);
  }
  const double excess = residual_excess(fit);
  if (!study.behavior && strain > doubtful_strain && excess > doubtful_excess) {
    return fmt::format(
        "The strain would be {:.0f}%, and the best fit misses the displacements by {:.1f} times their noise. "
        "They are probably not in mm. If they are, set behavior = \"hyperelastic\" under [material].",
        100 * strain, excess);
  }
  const Skin skin = find_skin(fit);
  if (excess < doubtful_excess && skin.contrast < doubtful_skin && skin.unevenness < doubtful_unevenness)
    return "";
  if (const std::string advice = better_reading(study, fit, progress); !advice.empty()) {
    return fmt::format("Another reading of the study does far better. Most likely {}.", advice);
  }
  const bool has_skin =
      skin.peak > impossible_skin || (skin.contrast > marked_skin && excess > excess_with_skin);
  const material::Law& law = *result.solid.material.law;
  if ((has_skin || excess >= excessive_excess) && result.solid.finite_strain && !material::network_of(law)) {
    return fmt::format(
        "The assumed law {} does not explain the data, most likely because some tissue follows another. Each "
        "tissue's law is learned if --law is left out and there are several load levels. If that fails too, "
        "check the set-up with --check.",
        law.name);
  }
  if (has_skin) {
    return fmt::format(
        "The fit needs a skin at the probe or the base that differs {:.0f}-fold from the tissue beside it. "
        "Check the probe's place and width and the body's size with --check.",
        std::exp(skin.peak));
  }
  if (excess < excessive_excess) return "";
  return fmt::format(
      "The best fit misses the displacements by {:.0f} times their noise. Check the body's size, the probe's "
      "place and width, the supports and the units with --check; or the body may not be {}.",
      excess,
      result.behavior == Behavior::linear ? "linear and 2-D" : "2-D, or may not have the behavior given");
}

void warn_of_unseen_behavior(const Study& study, const Fit& fit, Reconstruction& result) {
  std::vector<Noise> noise;
  for (const Setup& setup : fit.problem().setups) noise.push_back(setup.noise);
  if (is_finite_strain(result.behavior) && has_one_load_level(study, noise)) {
    result.warnings.push_back(fmt::format(
        "One load level cannot show a law, so {} is assumed. Tissue that stiffens under load then looks "
        "stiffer than it is at rest, which the intervals do not include. Add steps at smaller loads.",
        result.solid.material.law->name));
  } else if (is_finite_strain(result.behavior) && !material::network_of(*result.solid.material.law)) {
    result.warnings.push_back(
        fmt::format("The law {} was assumed. If any tissue follows another, the whole map can be far out; "
                    "compare it with a run without --law.",
                    result.solid.material.law->name));
  }
  if (result.behavior != Behavior::linear && !fit.problem().has_force()) {
    result.warnings.emplace_back(
        "Without force, stiffening or relaxation that the whole body shares hardly shows. Only differences "
        "between tissues are reliable, and relaxation is mapped against the median point's.");
  }
}

}  // namespace

std::string objection_to_data(const Study& study, const std::vector<Noise>& noise) {
  for (std::size_t index = 0; index < noise.size(); ++index) {
    if (std::abs(noise[index].typical_strain) > impossible_strain && !(study.body && study.body->mesh)) {
      return fmt::format(
          "The displacements in {} would be a strain of {:.0f}%. They are probably in µm, pixels or samples, "
          "not mm.",
          study.acquisitions[index].name, 100 * std::abs(noise[index].typical_strain));
    }
  }
  return "";
}

void diagnose(const Study& study, const Fit& fit, Reconstruction& result, const Progress& progress) {
  if (study.body && study.body->mesh) return diagnose_specimen(fit, result);
  const auto map = result.maps.find("youngs_modulus");
  const double modulus =
      map == result.maps.end() ? missing : signal::median(signal::finite_values(map->second.values));
  result.rejection = find_rejection(study, fit, result, modulus, progress);
  if (!result.rejection.empty()) return;

  std::vector<std::string>& warnings = result.warnings;
  const double strain = largest_strain(fit.problem());
  if (strain > doubtful_linear_strain && !fit.problem().domain->kinematics().finite_strain) {
    warnings.push_back(
        fmt::format("The strain reaches {:.0f}%. A linear model may then overstate the modulus at rest by as "
                    "much, which the intervals do not include.",
                    100 * strain));
  }
  warn_of_unseen_behavior(study, fit, result);
  if (const double excess = residual_excess(fit); excess > doubtful_excess) {
    warnings.push_back(
        fmt::format("The fit misses the displacements by {:.1f} times their noise, so the model is not the "
                    "whole truth. The intervals were widened to match.",
                    excess));
  }
  if (find_skin(fit).contrast > marked_skin) {
    warnings.emplace_back(
        "The map has a thin layer at the probe or the base. If the body has none, check its size and the "
        "probe's place and width with --check.");
  }
  if (modulus > 1e4 || modulus < 0.02) {
    warnings.push_back(fmt::format(
        "A typical modulus of {:.3g} kPa is unusual for soft tissue. Check that forces are in N and "
        "lengths in mm.",
        modulus));
  }
  if (!study.body) {
    warnings.emplace_back(
        "With no [body], the forces round the view are unknown, so slow changes across the map are less "
        "certain than local contrast.");
  }
}

}  // namespace palpate::inverse
