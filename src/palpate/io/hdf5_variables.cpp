#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/foreign_reader.h"
#include "palpate/io/variable_files.h"

namespace palpate::io {
namespace {

using Shape = Array::Shape;

/// The library is not safe on two threads unless it was built to be.
std::unique_lock<std::recursive_mutex> lock_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

/// Any of the library's identifiers, closed with its last copy.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {
    if (id < 0) refuse_as_damaged();
    owner_ = {nullptr, [id](void*) {
                const auto lock = lock_library();
                H5Idec_ref(id);
              }};
  }
  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
  std::shared_ptr<void> owner_;
};

bool is_number(H5T_class_t type) { return type == H5T_INTEGER || type == H5T_FLOAT; }

/// The names of a complex number's parts, which h5py calls r and i, and MATLAB real and imag; none for other
/// types.
std::vector<std::string> complex_parts(const Handle& type) {
  if (H5Tget_class(*type) != H5T_COMPOUND || H5Tget_nmembers(*type) != 2) return {};
  std::vector<std::string> names;
  for (unsigned part = 0; part < 2; ++part) {
    const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(*type, part),
                                                               H5free_memory);
    if (!name || !is_number(H5Tget_member_class(*type, part))) return {};
    names.emplace_back(name.get());
  }
  const auto initials = [&] { return lower_case(names[0].substr(0, 1) + names[1].substr(0, 1)); };
  if (initials() == "ir" || initials() == "qi") std::swap(names[0], names[1]);
  return initials() == "ri" || initials() == "iq" ? names : std::vector<std::string>();
}

void refuse_other_files(const Handle& dataset) {
  const Handle properties(H5Dget_create_plist(*dataset));
  if (H5Pget_external_count(*properties) != 0 || H5Pget_layout(*properties) == H5D_VIRTUAL) {
    throw InputError("keeps its values in other files, which are not followed; copy them into this one");
  }
}

Values read_block(const Handle& dataset, const std::vector<std::string>& parts, const Shape& start,
                  const Shape& count) {
  const auto lock = lock_library();
  const std::vector<hsize_t> first(start.begin(), start.end()), lengths(count.begin(), count.end());
  const Handle stored(H5Dget_space(*dataset));
  if (!count.empty())
    H5Sselect_hyperslab(*stored, H5S_SELECT_SET, first.data(), nullptr, lengths.data(), nullptr);
  const Handle held(count.empty() ? H5Screate(H5S_SCALAR)
                                  : H5Screate_simple(count.size(), lengths.data(), nullptr));
  const Handle type(parts.empty() ? H5Tcopy(H5T_NATIVE_DOUBLE) : H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)));
  for (std::size_t part = 0; part < parts.size(); ++part)
    H5Tinsert(*type, parts[part].c_str(), part * sizeof(double), H5T_NATIVE_DOUBLE);
  std::vector<double> numbers(Array::count(count) * (parts.empty() ? 1 : 2));
  if (H5Dread(*dataset, *type, *held, *stored, H5P_DEFAULT, numbers.data()) < 0) {
    throw InputError(
        "is damaged, or packed with a filter that is not installed; save it with gzip or no compression");
  }
  if (parts.empty()) return {std::move(numbers)};
  Values values;
  for (std::size_t index = 0; index < numbers.size(); ++index)
    (index % 2 == 0 ? values.real : values.imaginary).push_back(numbers[index]);
  return values;
}

/// Whether MATLAB marks the dataset as something other than numbers.
bool is_matlab_text_or_empty(const Handle& dataset, Masks masks) {
  // Logical values take one byte, and letters two.
  const bool wanted = masks == Masks::included && H5Tget_size(*Handle(H5Dget_type(*dataset))) == 1;
  return (H5Aexists(*dataset, "MATLAB_int_decode") > 0 && !wanted) || H5Aexists(*dataset, "MATLAB_empty") > 0;
}

struct Walk {
  Variables variables;
  std::size_t visited = 0;
  Masks masks = Masks::left_out;
  Path path;

  void add(const Handle& object, const std::string& name, const std::string& indices, int depth) {
    if (depth > deepest_variable) return;
    if (++visited > most_variables) throw InputError("is past the limit of {} variables", most_variables);
    if (H5Iget_type(*object) == H5I_GROUP) add_group(object, name, indices, depth);
    if (H5Iget_type(*object) == H5I_DATASET) add_dataset(object, name, indices, depth);
  }

  void add_group(const Handle& group, const std::string& name, const std::string& indices, int depth) {
    std::vector<std::string> members;
    const auto collect = [](hid_t, const char* member, const H5L_info_t* link, void* list) -> herr_t {
      // MATLAB keeps the contents of cells in "#refs#".
      if (link->type == H5L_TYPE_HARD && *member != '#')
        static_cast<std::vector<std::string>*>(list)->emplace_back(member);
      return 0;
    };
    if (H5Literate(*group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &members) < 0) refuse_as_damaged();
    for (const std::string& member : members) {
      add(Handle(H5Oopen(*group, member.c_str(), H5P_DEFAULT)),
          name.empty() ? member : fmt::format("{}.{}", name, member), indices, depth + 1);
    }
  }

  void add_dataset(const Handle& dataset, const std::string& name, const std::string& indices, int depth) {
    const Handle space(H5Dget_space(*dataset)), type(H5Dget_type(*dataset));
    if (H5Sget_simple_extent_type(*space) == H5S_NULL || is_matlab_text_or_empty(dataset, masks)) return;
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const Shape shape(
        lengths.begin(),
        lengths.begin() + std::max(H5Sget_simple_extent_dims(*space, lengths.data(), nullptr), 0));
    const std::size_t count = checked_count(shape);
    const bool from_matlab = H5Aexists(*dataset, "MATLAB_class") > 0;
    if (H5Tequal(*type, H5T_STD_REF_OBJ) > 0) return add_cells(dataset, count, name, indices, depth);
    const std::vector<std::string> parts = complex_parts(type);
    if (parts.empty() && !is_number(H5Tget_class(*type))) return;
    const auto read = [dataset, parts, file = path](const Shape& start, const Shape& block) {
      const ForeignReader foreign(file);
      const auto lock = lock_library();
      refuse_other_files(dataset);
      return read_block(dataset, parts, start, block);
    };
    variables.push_back({name + indices, shape, from_matlab, !parts.empty(), read});
  }

  void add_cells(const Handle& dataset, std::size_t count, const std::string& name,
                 const std::string& indices, int depth) {
    if (count > most_variables) throw InputError("is past the limit of {} variables", most_variables);
    refuse_other_files(dataset);
    std::vector<hobj_ref_t> cells(count);
    if (H5Dread(*dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells.data()) < 0)
      refuse_as_damaged();
    for (std::size_t cell = 0; cell < count; ++cell) {
      if (cells[cell] == 0) continue;
      add(Handle(H5Rdereference2(*dataset, H5P_DEFAULT, H5R_OBJECT, &cells[cell])), name,
          fmt::format("{}{{{}}}", indices, cell + 1), depth + 1);
    }
  }
};

}  // namespace

Variables hdf5_variables(const Path& path, Masks masks) {
  const ForeignReader foreign(path);
  const auto lock = lock_library();
  if (H5Fis_hdf5(path.c_str()) <= 0) throw InputError("not an HDF5 file");
  // A chunk often spans several frames, and is unpacked again for each unless the cache holds a frame's
  // chunks.
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_cache(*access, 0, 4099, std::size_t{64} << 20, 1);
  const hid_t opened = H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access);
  if (opened < 0)
    throw InputError("the file is truncated, damaged or still being written; close it, or copy it again");
  const Handle file(opened);
  Walk walk{.masks = masks, .path = path};
  walk.add(Handle(H5Oopen(*file, "/", H5P_DEFAULT)), "", "", 0);
  return std::move(walk.variables);
}

}  // namespace palpate::io
