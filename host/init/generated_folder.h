#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "host/init/generated.h"

namespace sil::init {

// The output of GPU Coder or MATLAB Coder: a library or a MEX folder, with what lies around it.
class GeneratedFolder {
 public:
  using Path = std::filesystem::path;
  // Reads one more source, with these folders to include from. Throws InputError.
  using Read = std::function<Inventory(const Path& source, const std::vector<Path>& folders)>;

  // Nothing unless the sources, which use MATLAB's types, have a NAME_initialize or a
  // NAME_terminate. `inventories` has one for each, and must outlive the result. The suite will lie
  // in `suite_folder`.
  static std::optional<GeneratedFolder> of(std::span<const Path> sources,
                                           std::span<const Inventory> inventories, const Read& read,
                                           const Path& suite_folder);

  // Without namespaces.
  [[nodiscard]] const std::string& name() const { return name_; }

  // Whether it was generated from a function that the user named.
  [[nodiscard]] bool is_entry(const Function& function) const {
    return entries_.contains(function.name);
  }

  // With all keys but `source`, and with the original as its reference if that is found. Throws
  // Undraftable.
  [[nodiscard]] Draft draft_for(const Function& function, const Inventory& inventory) const;

 private:
  GeneratedFolder() = default;

  void read_callers(std::span<const Path> sources, const Read& read);
  void find_entries(std::span<const Path> sources);
  [[nodiscard]] std::string library_of(const Function& entry) const;
  // Empty if it is not found.
  [[nodiscard]] Path original_of(const Function& entry) const;

  Path home_;
  Path suite_folder_;
  std::string name_;
  Surroundings around_;
  // The functions that take nothing, and the NAMEs of those that start and end a library.
  std::set<std::string> plain_calls_;
  std::set<std::string> libraries_;
  std::set<std::string> entries_;
};

}  // namespace sil::init
