#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

// Zip archives: .npz files, FMUs and recordings. Everything here throws Unusable.
namespace sil::data {

class ZipReader {
 public:
  explicit ZipReader(const std::filesystem::path& file);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool has(const std::string& name) const { return places_.contains(name); }
  // Its checksum is checked.
  std::string read(const std::string& name);
  // Reads no more than `count` bytes. The checksum is checked only if those are the whole entry.
  std::string read_start(const std::string& name, std::uint64_t count);

 private:
  std::shared_ptr<void> archive_;
  // Two numbers by which the library finds an entry. Of two entries with one name the later one
  // counts, as in numpy.load.
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> places_;
};

// The same entries give the same bytes, whenever they are written.
class ZipWriter {
 public:
  explicit ZipWriter(const std::filesystem::path& file);

  void add(const std::string& name, std::string_view bytes);
  void finish();

 private:
  std::unique_ptr<void, void (*)(void*)> archive_;
};

}  // namespace sil::data
