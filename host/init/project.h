#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host/init/inventory.h"
#include "host/source/preprocess.h"
#include "host/suite/test.h"

// The sources of hand-written code, found and read without building them.
namespace sil::init {

struct ProjectSource {
  // Absolute.
  std::filesystem::path file;
  // The folders of headers that it needs beside those of the command line.
  std::vector<std::filesystem::path> include;
  Inventory inventory;
  // False if it was read only because it may hold a reference or a launch.
  bool is_wanted = true;
};

struct Project {
  std::vector<ProjectSource> sources;
  // "a.cu: it can't be preprocessed: ...".
  std::vector<std::string> left_out;
};

// A folder is searched with its subfolders, but for those of builds and of other people's code. A
// file that can't be read is left out, unless `paths` names it. Throws InputError.
Project project_at(const std::vector<std::filesystem::path>& paths,
                   const suite::Additions& additions);

// The top of the path's project or its `build`, if that has a compile_commands.json. Else empty.
std::filesystem::path compile_commands_near(const std::filesystem::path& path);

// Throws InputError if the file is no text, or the preprocessor objects.
source::Preprocessed preprocessed(const std::filesystem::path& source,
                                  const std::vector<std::filesystem::path>& folders,
                                  const suite::Additions& additions);

}  // namespace sil::init
