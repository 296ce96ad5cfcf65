// Faults that fuzzing and real files showed, each in the least input that shows it.
#include "io/echo_study.h"
#include "palpate/io/mesh_file.h"
#include "palpate/io/npz.h"
#include "refusal.h"

namespace palpate::io {
namespace {

struct DamagedFile : EchoStudy {
  /// A version 5 MAT file of one array, from the words that follow its tag.
  void write_mat(const std::vector<std::uint32_t>& words) const {
    const auto size = static_cast<std::uint32_t>(4 * words.size());
    write("f.mat", std::string(124, 'x') + std::string("\0\1IM", 4) + bytes_of<std::uint32_t>({14, size}) +
                       bytes_of(words));
  }
  static constexpr std::uint32_t named_a = 0x10001, letter_a = 'a';
};

TEST_F(DamagedFile, AnArrayWithAnIndexBeforeADot) {
  const Array frame{{16, 8}, std::vector<double>(128)};
  write("f.npz", npz_bytes({{"a{1}.long.name", frame}, {"b", frame}}));
  EXPECT_REFUSED(read("data = 'f.npz'\nrf = {}"), "several arrays");
}

TEST_F(DamagedFile, AStructWithoutItsNames) {
  write_mat({6, 8, 2, 0, 5, 8, 1, 1, named_a, letter_a, 0x40005, 8, 1, 800});
  EXPECT_REFUSED(read("data = 'f.mat'"), "damaged");
}

TEST_F(DamagedFile, AShapeOfOneAxisIsNoDamage) {
  write_mat({6, 8, 12, 0, 5, 4, 1, 0, named_a, letter_a, 5, 4, 7, 0});
  EXPECT_REFUSED(read("data = 'f.mat'"), "has no array of numbers with at least");
}

TEST_F(DamagedFile, AVersion4ArrayWhoseNameClaimsGigabytes) {
  write("f.mat", bytes_of<std::uint32_t>({0, 1, 1, 0, 2'000'000'000}) + std::string(200, 'x'));
  EXPECT_REFUSED(read("data = 'f.mat'"), "damaged");
}

TEST_F(DamagedFile, ParametricNodesAreNamedAsTheCause) {
  EXPECT_REFUSED(parse_mesh("f.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$ParametricNodes\n"),
                 "SaveParametric");
}

TEST_F(DamagedFile, AVtuWhoseSizesMayBeNegative) {
  EXPECT_REFUSED(
      parse_mesh("f.vtu", R"(<VTKFile header_type="Int8" compressor="vtkZLibDataCompressor"><UnstructuredGrid>
      <Piece NumberOfPoints="1" NumberOfCells="1"><Points><DataArray type="Float32">gAAA</DataArray></Points></Piece>
      </UnstructuredGrid></VTKFile>)"),
      "damaged");
}

}  // namespace
}  // namespace palpate::io
