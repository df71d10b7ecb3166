#include "host/explain/snapshot.h"

#include <fmt/core.h>

#include <cctype>

#include "common/base/bug.h"
#include "common/base/digest.h"
#include "common/os/files.h"
#include "host/data/npy.h"

namespace sil::explain {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t kMostBytes = std::size_t{1} << 30;

std::string npy_of(const Snapshot::Array& array) {
  // A bool that was left unwritten is no valid bool.
  const Tensor& tensor = array.tensor;
  return data::npy_of(tensor.scalar() == Scalar::boolean ? Scalar::u8 : tensor.scalar(), false,
                      array.shape, tensor.bytes());
}

// Readable, safe as a file name, and not shared with a test of the same name in another suite or on
// another board.
std::string folder_name_of(const TestResult& test, const std::string& board) {
  std::string name = test.name.substr(0, 64);
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  const std::string suite = fs::absolute(test.suite).lexically_normal().string();
  return name + "-" +
         Hasher().add_field(suite).add_field(test.name).add(board).finish().substr(0, 6);
}

}  // namespace

void save(TestResult& test, const Snapshot& snapshot, const std::string& board) {
  std::size_t bytes = 0;
  for (const Snapshot::Array& array : snapshot.arrays) bytes += array.tensor.bytes().size();
  if (bytes > kMostBytes) {
    test.notes.emplace_back("The case's arrays were not saved: they exceed 1 GiB.");
    return;
  }
  try {
    const fs::path of_test =
        fs::path(test.verdict == Verdict::fail ? ".sil/failures" : ".sil/arrays") /
        folder_name_of(test, board);
    fs::remove_all(of_test);
    for (const Snapshot::Array& array : snapshot.arrays) {
      os::write_file(of_test / snapshot.case_id / (array.name + ".npy"), npy_of(array));
    }
    test.saved = (of_test / snapshot.case_id).string();
  } catch (const std::exception& error) {
    if (is_bug(error)) throw;
    test.notes.push_back(fmt::format("The case's arrays were not saved: {}.", error.what()));
  }
}

}  // namespace sil::explain
