#include "palpate/io/mat_writer.h"

#include <matio.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "palpate/core/error.h"
#include "palpate/io/files.h"
#include "palpate/io/npy.h"
#include "palpate/io/temporary_file.h"

namespace palpate::io {
namespace {

bool write_variable(mat_t* file, const std::string& name, const Array& array) {
  constexpr std::array classes{MAT_C_DOUBLE, MAT_C_SINGLE, MAT_C_INT32};
  constexpr std::array types{MAT_T_DOUBLE, MAT_T_SINGLE, MAT_T_INT32};
  const auto storage = static_cast<std::size_t>(array.storage);
  Array::Shape shape = array.shape;
  while (shape.size() < 2) shape.insert(shape.begin(), 1);
  std::string values = stored_values(with_axes_reversed(array));
  const std::unique_ptr<matvar_t, decltype(&Mat_VarFree)> variable(
      Mat_VarCreate(name.c_str(), classes[storage], types[storage], shape.size(), shape.data(), values.data(),
                    MAT_F_DONT_COPY_DATA),
      Mat_VarFree);
  return variable && Mat_VarWrite(file, variable.get(), MAT_COMPRESSION_NONE) == 0;
}

/// A tag, and the array's flags, shape, name and values, each as an element of the format.
std::size_t stored_size(const std::string& name, const Array& array) {
  const auto element = [](std::size_t bytes) { return bytes <= 4 ? 8 : 8 + (bytes + 7) / 8 * 8; };
  return 8 + element(8) + element(4 * std::max<std::size_t>(array.shape.size(), 2)) + element(name.size()) +
         element(array.values.size() * (array.storage == Array::Storage::float64 ? 8 : 4));
}

}  // namespace

std::string mat_bytes(const NamedArrays& arrays) {
  const TemporaryFile temporary;
  std::unique_ptr<mat_t, decltype(&Mat_Close)> file(
      Mat_CreateVer(temporary.name.c_str(), "MATLAB 5.0 MAT-file, written by palpate", MAT_FT_MAT5),
      Mat_Close);
  bool written = file != nullptr;
  std::size_t least_size = 128;
  for (const auto& [name, array] : arrays) {
    written = written && write_variable(file.get(), name, array);
    least_size += stored_size(name, array);
  }
  file.reset();
  std::string bytes = read_bytes(temporary.name);
  // matio does not report a full disk.
  if (!written || bytes.size() < least_size) {
    throw InputError("{}: cannot be written; set TMPDIR to a folder with room", temporary.name);
  }
  return bytes;
}

}  // namespace palpate::io
