#pragma once

// Typical strains at which a study's treatment changes. Hooke's law errs by about as much as the strain.
namespace palpate::inverse {

/// Beyond it a linear map gets a warning, and no plan asks for more.
inline constexpr double doubtful_linear_strain = 0.05;
/// Beyond it a study that names no behaviour is solved at finite strain.
inline constexpr double largest_small_strain = 0.06;
/// Beyond it a linear map is withheld.
inline constexpr double impossible_linear_strain = 0.1;

}  // namespace palpate::inverse
