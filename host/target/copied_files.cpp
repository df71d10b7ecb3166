#include "host/target/copied_files.h"

#include <map>
#include <sstream>

#include "common/base/digest.h"
#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/installed_files.h"
#include "common/os/memo.h"
#include "host/code/compiler_flags.h"
#include "host/code/source_files.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;

std::vector<std::string> macros_of(const v1::Description& board) {
  std::vector<std::string> macros;
  if (board.machine() == "aarch64") macros = {"-U__x86_64__", "-D__aarch64__", "-D__ARM_NEON"};
  if (board.device().kind() != v1::Device::GPU) macros.emplace_back("-DSILPIL_CPU_TARGET");
  return macros;
}

// 87 of "sm_87".
unsigned architecture_of(const v1::Device& device) {
  const std::string& name = device.architecture();
  return name.starts_with("sm_") ? std::strtoul(name.c_str() + 3, nullptr, 10) : 90;
}

// As much of the request as says which files the preprocessor reads.
code::Build sources_of(const v1::BuildRequest& request) {
  code::Build build{
      .sources = {request.sources().begin(), request.sources().end()},
      .include_folders = {request.include_folders().begin(), request.include_folders().end()},
      .defines = {request.defines().begin(), request.defines().end()},
      .flags = {request.flags().begin(), request.flags().end()}};
  for (const v1::SourceFile& file : request.files()) build.files[file.path()] = file.digest();
  return build;
}

os::Memo memo() { return os::Memo(os::cache_folder() / "builds"); }

// What must be in place for paths to lead where they do here.
struct Layout {
  std::map<fs::path, fs::path> links;
  std::set<fs::path> folders;

  // Returns the real path.
  fs::path follow(const fs::path& path) {
    fs::path real;
    for (const fs::path& part : path) {
      if (part == "..") {
        folders.insert(real);
        real = real.parent_path();
      } else if (!part.empty() && part != "." && fs::is_symlink(real /= part) && fs::exists(real)) {
        real = links[real] = fs::canonical(real);
        if (fs::is_directory(real)) folders.insert(real);
      }
    }
    return real;
  }
};

// As `"name"`, `<name>` or `"./name"`.
bool names(const std::string& text, const std::string& name) {
  for (std::size_t at = 0; (at = text.find(name, at + 1)) != std::string::npos;) {
    if (std::string_view("\"</").find(text[at - 1]) != std::string_view::npos &&
        std::string_view("\">\\").find(text[at + name.size()]) != std::string_view::npos)
      return true;
  }
  return false;
}

}  // namespace

CopiedFiles::CopiedFiles(v1::BuildRequest request, const v1::Description& board)
    : request_(std::move(request)),
      system_folders_(
          code::sort_flags({request_.flags().begin(), request_.flags().end()}).system_folders),
      files_(code::files_expected_in(sources_of(request_), macros_of(board),
                                     architecture_of(board.device()))) {
  // What was missed stays of use after the sources are edited.
  v1::BuildRequest lasting = request_;
  lasting.clear_files();
  lasting.clear_functions();
  memo_key_ = Hasher()
                  .add_field("missed")
                  .add_field(lasting.SerializeAsString())
                  .add_field(board.machine())
                  .add_field(board.device().architecture())
                  .finish();
  std::istringstream earlier(memo().find(memo_key_).value_or(os::Memo::Entry()).result);
  for (std::string path; std::getline(earlier, path, '\0');) add_if_header(path);
}

v1::BuildRequest CopiedFiles::request() const {
  v1::BuildRequest whole = request_;
  Layout layout;
  // The digests of the sources are those that the run has planned with.
  std::map<fs::path, std::string> digests;
  for (const v1::SourceFile& file : request_.files())
    digests[layout.follow(file.path())] = file.digest();
  for (const fs::path& file : files_.files()) {
    const fs::path real = layout.follow(file);
    if (!digests.contains(real)) digests[real] = digest_of(os::read_file(real));
    // The agent finds the file of an -include by its real path.
    for (std::string& flag : *whole.mutable_flags()) {
      if (flag.ends_with(file.string()))
        flag.replace(flag.size() - file.string().size(), std::string::npos, real);
    }
  }
  for (const std::string& folder : request_.include_folders()) layout.follow(folder);
  for (const fs::path& folder : system_folders_) {
    layout.folders.insert(layout.follow(folder));
    whole.add_system_include_folders(folder.string());
  }

  whole.clear_files();
  for (const auto& [path, digest] : digests) {
    v1::SourceFile& file = *whole.add_files();
    file.set_path(path.string());
    file.set_digest(digest);
  }
  for (const fs::path& folder : layout.folders) whole.add_folders(folder.string());
  for (const auto& [path, target] : layout.links) {
    v1::Link& link = *whole.add_links();
    link.set_path(path.string());
    link.set_target(target.string());
  }
  return whole;
}

bool CopiedFiles::add_those_missed_by(const v1::BuildResponse& built) {
  bool has_new = false;
  for (const v1::Dependency& wanted : built.dependencies()) has_new |= add_if_header(wanted.path());
  if (has_new) memo().keep(memo_key_, {missed_});
  return has_new;
}

bool CopiedFiles::add_if_header(const fs::path& path) {
  std::error_code unknown;
  if (!path.is_absolute() || files_.states().contains(path) ||
      !fs::is_regular_file(path, unknown) || !may_be_included(path))
    return false;
  files_.add_contents(path);
  missed_.append(path).append(1, '\0');
  return true;
}

bool CopiedFiles::may_be_included(const fs::path& path) const {
  std::set<fs::path> folders(request_.include_folders().begin(), request_.include_folders().end());
  folders.insert(system_folders_.begin(), system_folders_.end());
  // One of the system's headers may name it.
  const bool may_be_named = path == path.lexically_normal() && is_header(path);
  const auto holds_it = [&](const fs::path& folder) { return os::is_within(path, folder); };
  if (may_be_named && std::ranges::any_of(folders, holds_it)) return true;

  std::string text = " ";
  for (const std::string& flag : request_.flags()) text += flag;
  for (const std::string& define : request_.defines()) text += define;
  for (const fs::path& file : files_.files()) {
    folders.insert(file.parent_path());
    if (!is_prebuilt(file)) text += os::read_file(file);
  }
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    return holds_it(folder) && names(text, path.lexically_relative(folder));
  });
}

v1::BuildResponse CopiedFiles::accounted(v1::BuildResponse built) const {
  os::Dependencies all = files_;
  for (const v1::Dependency& wanted : built.dependencies()) {
    std::error_code unknown;
    if (wanted.path().starts_with('/') && !fs::exists(wanted.path(), unknown))
      all.add_absent(wanted.path());
  }
  built.clear_dependencies();
  for (const auto& [path, state] : all.states()) {
    v1::Dependency& dependency = *built.add_dependencies();
    dependency.set_path(path);
    dependency.set_state(state);
  }
  return built;
}

}  // namespace sil::target
