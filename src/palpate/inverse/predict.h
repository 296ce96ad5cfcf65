#pragma once

#include <span>
#include <vector>

#include "palpate/core/progress.h"
#include "palpate/fem/materials.h"
#include "palpate/inverse/box.h"

namespace palpate::inverse {

/// A probe pressed into a box.
struct Press {
  Probe probe;
  /// At each step, in mm.
  std::vector<double> travel;
  /// Of each step, in s; empty if the material has no memory.
  std::vector<double> time;
  bool finite_strain = false;
};

struct Prediction {
  /// At each step, in N.
  std::vector<double> force;
  /// [step, point, component] in mm, in the lab frame; NaN at a point outside the body.
  Array displacement;
};

/// Solves the body on the mesh `fem::box_mesh(lines)`, to whose cells `materials` refers. `box_lines` gives
/// good lines.
Prediction predict(const Body& body, const fem::Axes& lines, const fem::Materials& materials,
                   const Press& press, std::span<const fem::Point> points, const Progress& progress = {});

/// Roughly the memory that `predict` takes with cells of this size throughout.
double prediction_bytes(const Body& body, double cell_size, std::span<const material::Material> kinds,
                        bool finite_strain);

}  // namespace palpate::inverse
