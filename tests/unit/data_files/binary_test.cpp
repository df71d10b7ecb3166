#include <hdf5.h>
#include <matio.h>
#include <png.h>

#include "host/data/files.h"
#include "host/data/npy.h"
#include "host/data/zip.h"
#include "target-agent/os/files.h"
#include "tests/unit/data_files/arrays.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

std::string npy(const std::string& type, const std::string& shape, const std::string& bytes,
                bool is_fortran = false) {
  const std::string header = "{'descr': " + type +
                             ", 'fortran_order': " + (is_fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + bytes;
}

class BinaryFiles : public ::testing::Test {
 protected:
  BinaryFiles() { ::setenv("SIL_CACHE_DIR", path("cache").c_str(), 1); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] std::string read(const std::string& file, const std::string& name = "",
                                 const std::string& field = "") const {
    return outcome_of([&] { return data::read_array({path(file), name, field}); });
  }
  [[nodiscard]] std::string as_npy(const std::string& bytes, const std::string& field = "") const {
    os::write_file(path("a.npy"), bytes);
    return read("a.npy", "", field);
  }
  [[nodiscard]] std::string cut(const std::string& file, const std::string& name = "") const {
    std::filesystem::resize_file(path(file), std::filesystem::file_size(path(file)) - 9);
    return read(file, name);
  }

 private:
  os::TemporaryFolder folder_;
};

TEST_F(BinaryFiles, NpyInEitherOrderAndEndianness) {
  EXPECT_EQ(as_npy(npy("'|u1'", "(2, 3)", "\1\2\3\4\5\6")), "[2][3]: 1 2 3 4 5 6");
  EXPECT_EQ(as_npy(npy("'|u1'", "(2L, 3L)", "\1\4\2\5\3\6", true)), "[2][3]: 1 2 3 4 5 6");
  EXPECT_EQ(as_npy(npy("'>i2'", "(2,)", "\1\2\xFF\xFE")), "[2]: 258 -2");
  EXPECT_EQ(as_npy(npy("'>c8'", "()", "\x3F\x80\0\0\xC0\0\0\0"s)), "one number complex: 1 -2");
  EXPECT_EQ(as_npy(npy("'<f2'", "(0, 4)", "")), "[0][4]:");
  const std::string structs = npy("[('id', '|u1'), ('', '|V1'), ('pose', [('k', '<u2', (2,))])]",
                                  "(2,)", "\1-\2\0\3\0\4-\5\0\6\0"s);
  EXPECT_EQ(as_npy(structs, "pose.k"), "[2][2]: 2 3 5 6");
  EXPECT_THAT(as_npy(structs), HasSubstr("needs a name for one of the fields id, pose"));
  for (const char* field : {"", "pose.k"})
    fuzz(structs, 5000, [&](const std::string& file) { return data::read_npy(file, field); });
}

TEST_F(BinaryFiles, ABadNpyIsNamedForWhatItIs) {
  EXPECT_THAT(as_npy(npy("'<f4'", "(2,)", "1234567")),
              HasSubstr("is cut short: it has 7 bytes of data, but [2] needs 8"));
  EXPECT_THAT(as_npy(npy("'|O'", "(2,)", "\x80\x03")), HasSubstr("pickled"));
  EXPECT_THAT(as_npy(npy("'<U1'", "(1,)", "a\0\0\0"s)), HasSubstr("dtype <U1"));
  EXPECT_THAT(as_npy(npy("'<f8'", "(4294967296, 4294967296)", "")), HasSubstr("more than 4 GiB"));
  EXPECT_THAT(as_npy(npy("'<f4'", "(2,)", "").substr(0, 20)),
              HasSubstr("cut short, within its header"));
  EXPECT_THAT(as_npy("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
}

TEST_F(BinaryFiles, NpzHoldsArraysByName) {
  data::ZipWriter archive(path("a.npz"));
  archive.add("x.npy", npy("'|u1'", "(2,)", "\1\2"));
  archive.add("y.npy", npy("'|i1'", "(1,)", "\xFF"));
  archive.finish();
  EXPECT_EQ(read("a.npz", "y"), "[1]: -1");
  EXPECT_EQ(read("a.npz", "", "x"), "[2]: 1 2");
  EXPECT_EQ(read("a.npz", "z"), "has no array z, only x, y");
  EXPECT_THAT(cut("a.npz", "x"), HasSubstr("cut short"));
}

TEST_F(BinaryFiles, MatOfEachVersion) {
  for (const auto& [version, compression] :
       {std::pair(MAT_FT_MAT5, MAT_COMPRESSION_NONE), std::pair(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB),
        std::pair(MAT_FT_MAT73, MAT_COMPRESSION_ZLIB)}) {
    std::array<std::size_t, 2> shape = {2, 3};
    std::array<std::size_t, 2> one = {1, 1};
    std::array<short, 6> by_column = {1, 4, 2, 5, 3, -6};
    std::array<double, 2> parts = {0.5, -2};
    mat_complex_split_t complex{&parts[0], &parts[1]};
    std::array<const char*, 1> fields = {"z"};
    matvar_t* holder = Mat_VarCreateStruct("s", 2, one.data(), fields.data(), 1);
    Mat_VarSetStructFieldByName(
        holder, "z", 0,
        Mat_VarCreate(nullptr, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, one.data(), &complex, MAT_F_COMPLEX));
    mat_t* file = Mat_CreateVer(path("a.mat").c_str(), nullptr, version);
    for (matvar_t* variable : {holder, Mat_VarCreate("m", MAT_C_INT16, MAT_T_INT16, 2, shape.data(),
                                                     by_column.data(), 0)}) {
      ASSERT_EQ(Mat_VarWrite(file, variable, compression), 0);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
    EXPECT_EQ(read("a.mat", "m"), "[2][3]: 1 2 3 4 5 -6");
    EXPECT_EQ(read("a.mat", "s.z"), "[1][1] complex: 0.5 -2");
    EXPECT_THAT(read("a.mat", "s"), HasSubstr("is a struct"));
    EXPECT_THAT(read("a.mat", "q"), HasSubstr("has no variable q, only "));
    EXPECT_THAT(cut("a.mat", "m"), HasSubstr("cut short"));
  }
}

TEST_F(BinaryFiles, MatWithItsClassPaddedAsPythonWritesIt) {
  Mat_Close(Mat_CreateVer(path("a.mat").c_str(), nullptr, MAT_FT_MAT73));
  const hid_t file = H5Fopen(path("a.mat").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const std::array<hsize_t, 2> shape = {2, 1};
  const std::array<double, 2> numbers = {0.5, -2};
  const hid_t set =
      H5Dcreate2(file, "m", H5T_NATIVE_DOUBLE, H5Screate_simple(2, shape.data(), nullptr),
                 H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data());
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, 6);
  H5Tset_strpad(text, H5T_STR_NULLPAD);
  const hid_t attribute =
      H5Acreate2(set, "MATLAB_class", text, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, text, "double");
  H5Aclose(attribute);
  H5Dclose(set);
  H5Fclose(file);
  EXPECT_EQ(read("a.mat", "m"), "[1][2]: 0.5 -2");
}

TEST_F(BinaryFiles, PngOfEightAndSixteenBits) {
  const auto write = [&](unsigned format, const void* samples) {
    png_image image{.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = format};
    ASSERT_NE(png_image_write_to_file(&image, path("a.PNG").c_str(), 0, samples, 0, nullptr), 0);
  };
  write(PNG_FORMAT_RGB, "\1\2\3\4\5\xFF");
  EXPECT_EQ(read("a.PNG"), "[1][2][3]: 1 2 3 4 5 255");
  const std::array<std::uint16_t, 2> grey = {258, 65535};
  write(PNG_FORMAT_LINEAR_Y, grey.data());
  EXPECT_EQ(read("a.PNG"), "[1][2]: 258 65535");
  EXPECT_EQ(outcome_of([&] {
              return as_elements(data::read_array({path("a.PNG")}), {Scalar::u8}, false);
            }),
            "has 258 at [0][0], which uint8_t cannot hold");
  EXPECT_EQ(cut("a.PNG"), "is cut short");
}

}  // namespace
}  // namespace sil::testing
