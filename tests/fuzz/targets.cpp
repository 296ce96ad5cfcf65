// One target for each parser that we wrote. seeds.py has valid inputs for each.
#include "targets.h"

#include <cmath>
#include <cstdlib>
#include <exception>
#include <map>
#include <nlohmann/json.hpp>

#include "palpate/core/error.h"
#include "palpate/inverse/validate.h"
#include "palpate/io/dic_export.h"
#include "palpate/io/echo_file.h"
#include "palpate/io/force_log_file.h"
#include "palpate/io/labels_file.h"
#include "palpate/io/material_file.h"
#include "palpate/io/mesh_file.h"
#include "palpate/io/model_file.h"
#include "palpate/io/npy.h"
#include "palpate/io/npz.h"
#include "palpate/io/scene_file.h"
#include "palpate/io/solid_file.h"
#include "palpate/io/solver_export.h"
#include "palpate/io/specimen_sheet.h"
#include "palpate/io/study_file.h"
#include "palpate/io/temporary_file.h"
#include "palpate/io/tensile_file.h"
#include "palpate/material/solid_stress.h"
#include "palpate/review/picks_file.h"

namespace palpate::fuzz {
namespace {

/// Several files in one input: the main one, then "<FILE>name\n" before each other. Archives are packed from
/// these, since no mutation of a real one would pass its checksums.
struct Bundle {
  explicit Bundle(std::string_view bytes) {
    constexpr std::string_view mark = "<FILE>";
    const auto take_until = [&](std::string_view end) {
      const std::string_view taken = bytes.substr(0, bytes.find(end));
      bytes.remove_prefix(std::min(taken.size() + end.size(), bytes.size()));
      return std::string(taken);
    };
    main = take_until(mark);
    while (!bytes.empty()) {
      const std::string name = take_until("\n");
      others.emplace(name, take_until(mark));
    }
  }

  const std::string& read(const io::Path& name) const {
    if (!others.contains(name)) throw InputError("there is no such file");
    return others.at(name);
  }

  std::string zipped() const {
    std::vector<std::pair<std::string, std::string>> members(others.begin(), others.end());
    std::erase_if(members, [](const auto& member) {
      return member.first.empty() || member.first.size() > 200 ||
             std::ranges::any_of(member.first, [](unsigned char c) { return c < ' ' || c > '~'; });
    });
    if (members.empty()) throw InputError("there is nothing to pack");
    return io::zip_bytes(members);
  }

  std::string main;
  std::map<std::string, std::string> others;
};

/// Runs every reader, and refuses only what all of them do.
template <class... Readers>
void any_of(const Readers&... readers) {
  std::exception_ptr refusal;
  const auto accepts = [&](const auto& reader) {
    try {
      reader();
      return 1;
    } catch (const InputError&) {
      refusal = std::current_exception();
      return 0;
    }
  };
  if ((accepts(readers) + ...) == 0) std::rethrow_exception(refusal);
}

/// For readers that take a path. The same files serve every input.
io::Path stored(std::size_t slot, std::string_view bytes) {
  static const std::array<io::TemporaryFile, 4> files;
  const std::string& name = files[slot % files.size()].name;
  io::write_bytes(name, bytes, false);
  return name;
}

void read_echoes(const io::Path& name, std::string_view bytes, const Bundle& beside) {
  const io::EchoFile file =
      io::open_echo_file(name, {.find = [&](const io::Path& wanted) {
                           return wanted == name ? stored(0, bytes) : stored(1, beside.read(wanted));
                         }});
  for (const std::size_t index : {std::size_t{0}, file.count - 1}) {
    const ultrasound::Frame frame = file.load(index);
    if (frame.real.size() != frame.samples * frame.lines ||
        frame.imaginary.size() != (file.is_iq ? frame.real.size() : 0))
      throw std::logic_error("a frame's values do not fill it");
  }
}

void read_echoes(const io::Path& name, std::string_view bytes) {
  const Bundle bundle(bytes);
  read_echoes(name, bundle.main, bundle);
}

void table(std::string_view bytes) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0")) return;  // FreeXL reads these.
  any_of([&] { io::read_tensile_file(bytes); }, [&] { io::parse_force_log(bytes, {}); });
}

void picks(std::string_view bytes) { review::picks_text(review::read_returned_picks(bytes)); }

void sheet(std::string_view bytes) {
  const auto specimens = [&] {
    const io::SpecimenSheet found = io::read_specimen_sheet(bytes);
    io::NameIndex(found).find("day 1/a.csv#2", "a");
  };
  any_of(specimens, [&] { io::read_labels(bytes); });
}

void xlsx(std::string_view bytes) {
  const std::string workbook = Bundle(bytes).zipped();
  any_of([&] { io::read_tensile_file(workbook); }, [&] { io::read_specimen_sheet(workbook); });
}

void dic(std::string_view bytes) {
  any_of([&] { io::read_dic_table(bytes, {.pixel_size = 1}); },
         [&] { io::read_dic_table(bytes, {.unit = "mm"}); });
}

void npy(std::string_view bytes) {
  any_of([&] { io::parse_npy(bytes, io::Complex::as_pairs); }, [&] { io::parse_npz(bytes); },
         [&] { read_echoes("f.npy", bytes, Bundle("")); });
}

/// Our search among named arrays, as in Verasonics and UFF files, without the library that lists them.
void variables(std::string_view bytes) { read_echoes("f.npz", Bundle(bytes).zipped(), Bundle("")); }

void mat(std::string_view bytes) {
  any_of([&] { read_echoes("f.mat", bytes, Bundle("")); }, [&] { io::read_ncorr(bytes, {.pixel_size = 1}); });
}

void model(std::string_view bytes) {
  static const tensile::Curve curve = [] {
    std::vector<double> strain, stress;
    for (int row = 0; row < 60; ++row) {
      strain.push_back(0.01 * row);
      stress.push_back(row < 55 ? 1 - std::cos(0.06 * row) : 0);
    }
    return tensile::prepare_curve(strain, stress);
  }();
  const tensile::LearnedPick pick = tensile::pick_yield(io::read_model(bytes), curve);
  if (!(pick.low <= pick.strain && pick.strain <= pick.high))
    throw std::logic_error("the pick is outside its interval");
}

void use(const material::Material& material) {
  const Array deformation{{2, 3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1, 1.2, 0.1, 0, 0, 0.9, 0, 0.05, 0, 0.95}};
  material::solid_stress(material, deformation, std::vector{0.0, 1.0});
}

void material_file(std::string_view bytes) {
  const auto one_material = [&] {
    const Json document = io::parse_material_document(bytes);
    const material::Material chosen =
        io::choose_material(document, document.contains("tissues") ? "0" : "", "");
    use(chosen);
    io::febio_material(chosen, {});
    io::abaqus_material(chosen, {});
  };
  any_of(one_material, [&] { use(io::parse_solid(bytes).at({1, 2, 3})); });
}

/// "a.npz" is packed from all the other files.
void study(std::string_view bytes) {
  const Bundle bundle(bytes);
  const auto read = [&](const io::Path& name) {
    return name == "a.npz" ? bundle.zipped() : bundle.read(name);
  };
  std::size_t slot = 0;
  const io::StudyFile file =
      io::parse_study(bundle.main, read, [&](const io::Path& name) { return stored(slot++, read(name)); });
  if (file.echoes.empty()) inverse::validate(file.study);
}

void scene(std::string_view bytes) {
  const Bundle bundle(bytes);
  io::parse_scene(bundle.main, [&](const io::Path& name) { return bundle.read(name); });
}

}  // namespace

Target chosen_target() {
  const std::map<std::string_view, Target> targets{
      {"table", table},
      {"npy", npy},
      {"gmsh", [](std::string_view bytes) { io::parse_mesh("f.msh", bytes); }},
      {"abaqus", [](std::string_view bytes) { io::parse_mesh("f.inp", bytes); }},
      {"vtu", [](std::string_view bytes) { io::parse_mesh("f.vtu", bytes); }},
      {"clarius", [](std::string_view bytes) { read_echoes("f.raw", bytes); }},
      {"metaimage", [](std::string_view bytes) { read_echoes("f.mha", bytes); }},
      {"ultrasonix", [](std::string_view bytes) { read_echoes("f.rf", bytes); }},
      {"model", model},
      {"material", material_file},
      {"study", study},
      {"scene", scene},
      {"xlsx", xlsx},
      {"sheet", sheet},
      {"picks", picks},
      {"dic", dic},
      {"variables", variables},
      {"mat", mat}};
  const char* name = std::getenv("PALPATE_FUZZ_TARGET");
  if (name == nullptr || !targets.contains(name)) throw Error("PALPATE_FUZZ_TARGET names no target");
  return targets.at(name);
}

}  // namespace palpate::fuzz
