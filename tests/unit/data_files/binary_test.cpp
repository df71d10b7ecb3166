#include <hdf5.h>
#include <matio.h>
#include <png.h>
#include <sys/resource.h>
#include <zlib.h>

#include "common/os/files.h"
#include "host/data/files.h"
#include "host/data/npy.h"
#include "host/data/zip.h"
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

std::uint64_t peak_kibibytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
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

TEST_F(BinaryFiles, AFieldOfANpyMayHaveAnyName) {
  const std::vector<std::pair<std::string, std::string>> spellings = {
      {R"("it's")", "it's"},
      {R"('3" disk')", "3\" disk"},
      {R"('\'"\\')", R"('"\)"},
      {"'a:b, (c) [d] {'", "a:b, (c) [d] {"},
      {"'shape'", "shape"},
      {"'descr'", "descr"},
      {"'v1.5'", "v1.5"},
      {"'\xB5m'", "µm"},
      {R"('a\tb\xa0\u200b')", "a\tb\u00A0\u200B"},
      {"u'old'", "old"},
      {"('A title', 'x')", "x"},
      {"' padded '", "padded"}};
  for (const auto& [python, name] : spellings) {
    const std::string file = npy("[('id', '|u1'), (" + python + ", '|u1')]", "(2,)", "\1\2\3\4");
    EXPECT_EQ(as_npy(file, name), "[2]: 2 4") << python;
    EXPECT_EQ(as_npy(file, "id"), "[2]: 1 3") << python;
    fuzz(file, 500, [&](const std::string& damaged) { return data::read_npy(damaged, "id"); });
  }
  std::string version_3 = npy("[('速度', '|u1')]", "(1,)", "\7");
  version_3[6] = 3;
  EXPECT_EQ(as_npy(version_3.insert(10, 2, '\0'), "速度"), "[1]: 7");
  EXPECT_THAT(as_npy(npy("[('a.b', '|u1'), ('a', [('b', '|u1')])]", "(1,)", "\1\2"), "a.b"),
              HasSubstr("has 2 fields called a.b"));
}

TEST_F(BinaryFiles, LimitsRefuseBeforeAnythingIsRead) {
  for (const auto& [file, gibibytes, message] : {std::tuple("a.csv", 1, "more than 1 GiB of text"),
                                                 std::tuple("a.npy", 5, "more than 4 GiB")}) {
    os::write_file(path(file), "");
    std::filesystem::resize_file(path(file), (std::uint64_t{1} << 30) * gibibytes + 1);
    const std::uint64_t before = peak_kibibytes();
    EXPECT_THAT(read(file), HasSubstr(message));
    EXPECT_LT(peak_kibibytes() - before, 100'000);
  }
  EXPECT_EQ(outcome_of([] {
              return data::as_elements({Scalar::u8, false, {2U << 30}}, {Scalar::f64}, false);
            }),
            "is [2147483648], which is more than 8 GiB as double");

  // The header of version 4 has the type, the rows, the columns, no imaginary part and the name.
  const std::array<std::int32_t, 6> header = {0, 1 << 15, 1 << 15, 0, 2, 'm'};
  os::write_file(path("a.mat"), {reinterpret_cast<const char*>(header.data()), 22});
  std::filesystem::resize_file(path("a.mat"), 22 + (std::uint64_t{8} << 30));
  EXPECT_EQ(read("a.mat", "m"), "has more than 4 GiB in m");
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

TEST_F(BinaryFiles, NpzWithARepeatedOrDottedName) {
  data::ZipWriter archive(path("a.npz"));
  archive.add("x.npy", npy("'|u1'", "(1,)", "\1"));
  archive.add("x.npy", npy("'|u1'", "(2,)", "\2\3"));
  archive.add("s.npy", npy("[('a', '|u1'), ('b', '|u1')]", "(1,)", "\4\5"));
  archive.add("s.b.npy", npy("'|u1'", "(1,)", "\6"));
  archive.add("s.c.npy", npy("'|u1'", "(1,)", "\7"));
  archive.finish();
  EXPECT_EQ(read("a.npz", "x"), "[2]: 2 3");
  EXPECT_EQ(read("a.npz", "s.a"), "[1]: 4");
  EXPECT_EQ(read("a.npz", "s.c"), "[1]: 7");
  EXPECT_THAT(read("a.npz", "s", "b"), HasSubstr("has s.b both in s.b.npy and in s.npy"));

  data::ZipWriter single(path("b.npz"));
  single.add("x.npy", npy("[('x', '|u1'), ('y', '|u1')]", "(1,)", "\1\2"));
  single.finish();
  EXPECT_EQ(read("b.npz", "", "x"), "[1]: 1");
}

TEST_F(BinaryFiles, MatGivesTheValueThatWasAppendedLast) {
  for (const auto& form :
       {std::pair(MAT_FT_MAT4, MAT_COMPRESSION_NONE), std::pair(MAT_FT_MAT5, MAT_COMPRESSION_NONE),
        std::pair(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB)}) {
    const std::size_t header_bytes = form.first == MAT_FT_MAT4 ? 0 : 128;
    // matio refuses to write a name twice, so each variable is saved alone.
    std::string bytes;
    const auto append = [&](matvar_t* variable) {
      mat_t* file = Mat_CreateVer(path("a.mat").c_str(), nullptr, form.first);
      Mat_VarWrite(file, variable, form.second);
      Mat_VarFree(variable);
      Mat_Close(file);
      bytes += os::read_file(path("a.mat")).substr(bytes.empty() ? 0 : header_bytes);
      os::write_file(path("a.mat"), bytes);
    };
    const auto row = [](const char* name, std::vector<double> numbers) {
      std::array<std::size_t, 2> shape = {1, numbers.size()};
      return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, shape.data(), numbers.data(), 0);
    };
    append(row("gain", {1, 2}));
    append(row("gain", {3, 4, 5}));
    EXPECT_EQ(read("a.mat"), "[1][3]: 3 4 5");
    append(row("other", {6}));
    EXPECT_EQ(read("a.mat", "gain"), "[1][3]: 3 4 5");
    EXPECT_EQ(read("a.mat", "q"), "has no variable q, only gain, other");

    if (form.first != MAT_FT_MAT4) {
      std::array<std::size_t, 2> one = {1, 1};
      std::array<const char*, 1> fields = {"k"};
      matvar_t* holder = Mat_VarCreateStruct("gain", 2, one.data(), fields.data(), 1);
      Mat_VarSetStructFieldByName(holder, "k", 0, row(nullptr, {7}));
      append(holder);
      EXPECT_EQ(read("a.mat", "gain.k"), "[1][1]: 7");
      EXPECT_THAT(read("a.mat", "gain"), HasSubstr("is a struct"));
    }
    // What can't be read may hide a later value.
    os::write_file(path("a.mat"), bytes + "text\x08\0\0\0 follows"s);
    EXPECT_THAT(read("a.mat", "other"), HasSubstr("is damaged"));
  }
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

  // The header claims 65282 by 16129 pixels, and its checksum agrees.
  std::string vast = os::read_file(path("a.PNG"));
  vast[18] = '\xFF';
  vast[22] = '\x3F';
  const std::uint32_t checksum =
      __builtin_bswap32(crc32(0, reinterpret_cast<const Bytef*>(&vast[12]), 17));
  std::memcpy(&vast[29], &checksum, sizeof checksum);
  os::write_file(path("vast.png"), vast);
  EXPECT_EQ(read("vast.png"), "is cut short");
  EXPECT_EQ(cut("a.PNG"), "is cut short");
}

}  // namespace
}  // namespace sil::testing
