// sil-read-mat FILE NAME OUTPUT: writes a variable of a MAT-file as .npy, or says why it can't. It
// is a program of its own because matio and HDF5 are large, and may crash on a damaged file.
#include <fmt/format.h>
#include <hdf5.h>
#include <matio.h>

#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <set>

#include "common/os/files.h"
#include "common/os/resource_limits.h"
#include "host/data/npy.h"

namespace sil::data {
namespace {

using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

// matio goes on after most errors, with whatever it has read.
std::string first_complaint;

// Other complaints are of what is beyond matio, such as objects.
bool is_damage(const std::string& complaint) {
  return complaint.find("nflate") != std::string::npos ||
         complaint.find("end-of-file") != std::string::npos;
}

// Each variable of version 5 starts with its type and its length. matio does not check that.
std::size_t count_whole_variables(const std::string& path) {
  constexpr std::streamoff kHeaderBytes = 128;
  const auto size = static_cast<std::streamoff>(std::filesystem::file_size(path));
  std::ifstream file(path, std::ios::binary);
  const bool is_swapped = file.seekg(kHeaderBytes - 2).get() == 'M';
  std::size_t count = 0;
  for (std::streamoff at = kHeaderBytes; at < size;) {
    std::uint32_t length = 0;
    file.seekg(at + 4).read(reinterpret_cast<char*>(&length), sizeof length);
    at += 8 + std::streamoff{is_swapped ? __builtin_bswap32(length) : length};
    if (at > size) throw Unusable("is cut short");
    if (length > 0) ++count;
  }
  return count;
}

std::set<std::string> names_in(mat_t* file) {
  std::size_t count = 0;
  char* const* listed = Mat_GetDir(file, &count);
  std::set<std::string> names;
  for (std::size_t i = 0; listed != nullptr && i < count; ++i) {
    if (listed[i] != nullptr && *listed[i] != '\0') names.emplace(listed[i]);
  }
  return names;
}

// Returns the variable without its numbers, or null. Before version 7.3, "save -append" may leave
// the old value in the file. Loading gives the last one, but matio's search finds the first.
Variable describe_latest(mat_t* file, const std::string& name, std::size_t least_count) {
  first_complaint.clear();
  if (Mat_GetVersion(file) == MAT_FT_MAT73)
    return {Mat_VarReadInfo(file, name.c_str()), Mat_VarFree};
  Mat_Rewind(file);
  Variable latest(nullptr, Mat_VarFree);
  std::string complaint_of_latest;
  std::size_t count = 0;
  for (; Variable next{Mat_VarReadNextInfo(file), Mat_VarFree}; ++count) {
    if (next->name != nullptr && next->name == name) {
      latest = std::move(next);
      complaint_of_latest = first_complaint;
    }
    // Other variables, such as objects, may be beyond matio.
    first_complaint.clear();
  }
  first_complaint = complaint_of_latest;
  if (count < least_count) {
    throw Unusable(fmt::format("is damaged in its variable number {}, which may be a later {}",
                               count + 1, name));
  }
  return latest;
}

// What matio would allocate for the variable, which it reads with all of its fields or cells.
long double bytes_to_read(const matvar_t& variable) {
  if (variable.class_type == MAT_C_STRUCT || variable.class_type == MAT_C_CELL) {
    long double total = 0;
    const auto* parts = static_cast<matvar_t* const*>(variable.data);
    for (std::size_t i = 0; parts != nullptr && i < variable.nbytes / sizeof(matvar_t*); ++i) {
      if (parts[i] != nullptr) total += bytes_to_read(*parts[i]);
    }
    return total;
  }
  if (variable.class_type == MAT_C_SPARSE || variable.dims == nullptr) return 0;
  long double total = Mat_SizeOfClass(variable.class_type) * (variable.isComplex != 0 ? 2 : 1);
  for (int axis = 0; axis < variable.rank; ++axis) total *= variable.dims[axis];
  return total;
}

Array numbers_of(const matvar_t& variable) {
  static const std::map<matio_classes, Scalar> kScalars = {
      {MAT_C_DOUBLE, Scalar::f64}, {MAT_C_SINGLE, Scalar::f32}, {MAT_C_INT8, Scalar::i8},
      {MAT_C_UINT8, Scalar::u8},   {MAT_C_INT16, Scalar::i16},  {MAT_C_UINT16, Scalar::u16},
      {MAT_C_INT32, Scalar::i32},  {MAT_C_UINT32, Scalar::u32}, {MAT_C_INT64, Scalar::i64},
      {MAT_C_UINT64, Scalar::u64}};
  const auto scalar = kScalars.find(variable.class_type);
  if (scalar == kScalars.end()) {
    throw Unusable(variable.class_type == MAT_C_STRUCT
                       ? "is a struct; name a field, as in \"data.mat:s.x\""
                   : variable.class_type == MAT_C_SPARSE
                       ? "is sparse; save full() of it"
                       : "is no numeric array, but text, a cell array or an object");
  }
  Array array{scalar->second, variable.isComplex != 0,
              Shape(variable.dims, variable.dims + variable.rank)};
  array.bytes.resize(array.needed_bytes());
  if (array.bytes.empty()) return array;
  const std::size_t size = size_of(array.scalar);
  if (variable.data == nullptr || variable.nbytes != count_of(array.shape) * size)
    throw Unusable("is damaged");
  if (array.is_complex) {
    const auto& parts = *static_cast<const mat_complex_split_t*>(variable.data);
    for (std::size_t at = 0; at < variable.nbytes; at += size) {
      std::memcpy(array.data() + 2 * at, static_cast<const std::byte*>(parts.Re) + at, size);
      std::memcpy(array.data() + 2 * at + size, static_cast<const std::byte*>(parts.Im) + at, size);
    }
  } else {
    std::memcpy(array.data(), variable.data, variable.nbytes);
  }
  array.transpose_from_column_major();
  if (!array.is_complex || is_floating(array.scalar)) return array;
  Array widened{Scalar::f64, true, array.shape};
  widened.bytes.resize(widened.needed_bytes());
  convert(array.scalar, array.data(), Scalar::f64, widened.data(), array.bytes.size() / size);
  return widened;
}

// `path` is empty, or such as ".pose.x". The fields of a struct array are stacked along its axes.
Array field_of(matvar_t* variable, const std::string& path) {
  if (path.empty()) return numbers_of(*variable);
  if (variable->class_type != MAT_C_STRUCT)
    throw Unusable("is no struct, so it has no field " + path.substr(1));
  const std::size_t end = std::min(path.find('.', 1), path.size());
  const std::string name = path.substr(1, end - 1);
  const Shape outer(variable->dims, variable->dims + variable->rank);
  Array stacked;
  for_each_place(outer, strides_of(outer, true), [&](std::uint64_t n, std::uint64_t place) {
    matvar_t* field = Mat_VarGetStructFieldByName(variable, name.c_str(), place);
    if (field == nullptr) throw Unusable("has no field " + name);
    Array one = field_of(field, path.substr(end));
    if (n == 0) {
      stacked = std::move(one);
    } else if (one.shape == stacked.shape && one.scalar == stacked.scalar &&
               one.is_complex == stacked.is_complex) {
      stacked.bytes += one.bytes;
    } else {
      throw Unusable("has a field " + name +
                     " that differs in size or class from element to element");
    }
  });
  if (count_of(outer) != 1) stacked.shape.insert(stacked.shape.begin(), outer.begin(), outer.end());
  return stacked;
}

// Python's writers pad the name of a class where MATLAB terminates it. HDF5 then makes room for a
// terminator, and matio 1.5.23 gets "doubl". This conversion leaves such a string as it is.
herr_t keep_whole_string(hid_t from, hid_t to, H5T_cdata_t* state, std::size_t /*count*/,
                         std::size_t /*stride*/, std::size_t /*background_stride*/,
                         void* /*strings*/, void* /*background*/, hid_t /*properties*/) {
  if (state->command != H5T_CONV_INIT) return 0;
  state->need_bkg = H5T_BKG_NO;
  return H5Tget_strpad(from) == H5T_STR_NULLPAD && H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
}

Array read_mat(const std::string& path, std::string name) {
  H5Tregister(H5T_PERS_SOFT, "whole string", H5T_C_S1, H5T_C_S1, keep_whole_string);
  Mat_LogInitFunc("matio", [](int level, char* message) {
    if (level <= MATIO_LOG_LEVEL_WARNING && first_complaint.empty()) first_complaint = message;
  });
  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                     Mat_Close);
  if (!file) throw Unusable("is cut short, or is no MAT-file; in Octave, save it with -v7");
  const std::size_t least_count =
      Mat_GetVersion(file.get()) == MAT_FT_MAT5 ? count_whole_variables(path) : 0;
  const std::set<std::string> names = names_in(file.get());
  // Version 4 has nothing that is beyond matio, so a complaint means that the list is not whole.
  if (Mat_GetVersion(file.get()) == MAT_FT_MAT4 && !first_complaint.empty())
    throw Unusable("is damaged: " + first_complaint);
  if (names.size() == 1 && (name.empty() || name.starts_with('.'))) name.insert(0, *names.begin());
  if (name.starts_with('.')) name.erase(0, 1);
  const std::string outer = name.substr(0, name.find('.'));
  if (!names.contains(outer)) {
    if (names.empty()) throw Unusable("is cut short, or has no variables that can be read");
    throw Unusable(fmt::format("{} {}",
                               outer.empty() ? "needs a name after a colon, one of"
                                             : "has no variable " + outer + ", only",
                               fmt::join(names, ", ")));
  }
  const Variable variable = describe_latest(file.get(), outer, least_count);
  if (!variable) throw Unusable("is damaged: " + first_complaint);
  if (bytes_to_read(*variable) > kLargestArray)
    throw Unusable(fmt::format("has more than {} GiB in {}", kLargestArray >> 30, outer));
  const int status = Mat_VarReadDataAll(file.get(), variable.get());
  if (status != 0 || is_damage(first_complaint)) throw Unusable("is damaged: " + first_complaint);
  return field_of(variable.get(), name.substr(outer.size()));
}

}  // namespace
}  // namespace sil::data

int main(int count, char** arguments) {
  using namespace sil::data;
  sil::os::adapt_to_limits();
  try {
    if (count != 4) throw Unusable("This program is started by sil.");
    const Array array = read_mat(arguments[1], arguments[2]);
    sil::os::write_file(arguments[3], npy_of(array.scalar, array.is_complex, array.shape,
                                             {array.data(), array.bytes.size()}));
    return 0;
  } catch (const std::exception& error) {
    std::cout << '\n' << error.what();
    return 1;
  }
}
