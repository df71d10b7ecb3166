#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <tuple>

#include "host/data/array.h"

namespace sil::data {

// By its extension, in either case.
bool is_data_file(const std::filesystem::path& file);

// An array in a file.
struct Place {
  std::filesystem::path file;
  // What follows the colon in "data.npz:x", or nothing.
  std::string name;
  // The field of a struct that it is for, as "pose.x", or nothing.
  std::string field;

  bool operator<(const Place& other) const {
    return std::tie(file, name, field) < std::tie(other.file, other.name, other.field);
  }
};

// A file with an extension of no format is read as CSV. Throws Unusable.
Array read_array(const Place& place);

// Reads each array once for each type.
class Files {
 public:
  struct Elements {
    Array array;
    // Of its shape and its numbers.
    std::string digest;
  };

  // As as_elements() gives them. Throws Unusable.
  std::shared_ptr<const Elements> read(const Place& place, ElementType type, bool is_complex);
  // The same for an array that is in no file.
  static std::shared_ptr<const Elements> elements_of(const Array& array, ElementType type,
                                                     bool is_complex);

 private:
  std::map<std::tuple<Place, Scalar, unsigned, bool>, std::shared_ptr<const Elements>> known_;
};

}  // namespace sil::data
