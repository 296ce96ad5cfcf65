#pragma once

#include <vector>

#include "palpate/inverse/problem.h"

// The problem of a study that brings its own mesh.
namespace palpate::inverse {

inline bool has_mesh(const Study& study) { return study.body && study.body->mesh; }

/// Whether triangles or tetrahedra would be too stiff at this Poisson's ratio.
bool would_lock(const Body& body, double poisson);

/// The study with each cell cut into quadrilaterals or hexahedra, which do not lock.
Study with_split_cells(Study study);

/// Each held component of a grip moves by Step::motion and one control. Cells that would lock are split.
Problem mesh_problem(const Study& study, const std::vector<Noise>& noise, double cell_size,
                     Behavior behavior);

}  // namespace palpate::inverse
