#include "target-agent/build/builder.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <sstream>

#include "proto/data/digest.h"
#include "proto/data/file_kinds.h"
#include "target-agent/build/dependencies.h"
#include "target-agent/build/prebuilt.h"
#include "target-agent/build/source_tree.h"
#include "target-agent/os/files.h"
#include "target-agent/os/flag_files.h"
#include "target-agent/os/process.h"
#include "target-agent/os/resource_limits.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kToolLimit = 10min;
constexpr std::size_t kMostLinesShown = 40;
constexpr std::uintmax_t kLeastDiskBytes = 64 << 10;
constexpr const char* kLinkMap = "link.map";

std::string key_of(v1::BuildRequest request, const Toolchain& toolchain, bool in_place) {
  request.clear_accepts_draft();
  Hasher key;
  key.add_field(request.SerializeAsString()).add_field(toolchain.name());
  key.add_field(in_place ? "in place" : "copied").add_field(stamp_of("/proc/self/exe"));
  for (const fs::path& program : toolchain.programs()) {
    key.add_field(fs::weakly_canonical(program).string()).add_field(stamp_of(program));
  }
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                           "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    const char* value = std::getenv(name);
    key.add_field(value != nullptr ? value : "");
  }
  return key.finish();
}

// The start of a compiler's output, without the lines that only say how it reached the user's file.
std::string readable(const std::string& output, const fs::path& folder) {
  const std::string unit = (folder / "unit").string();
  std::istringstream lines(output);
  std::string text;
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (is_resource_report(line)) continue;
    if (line.empty() || line.find(unit) != std::string::npos) {
      if (line.find("rror") == std::string::npos || line.find("detected in") != std::string::npos) {
        continue;
      }
    }
    if (++count > kMostLinesShown) return text + "...";
    text += line.substr(0, 400) + "\n";
  }
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

// nvcc passes paths through a shell, so a folder with an odd name is reached by a link.
class IncludeLinks {
 public:
  explicit IncludeLinks(fs::path folder) : folder_(std::move(folder)) {}

  std::string safe_name(const fs::path& include) {
    if (include.string().find_first_of("$`\"'\\,!") == std::string::npos) return include.string();
    const fs::path link = folder_ / fmt::format("include{}.link", links_.size());
    fs::create_directory_symlink(include, link);
    links_.emplace_back(link.string(), include.string());
    return link.string();
  }

  [[nodiscard]] std::string with_real_names(std::string text) const {
    for (const auto& [link, real] : links_) boost::algorithm::replace_all(text, link, real);
    return text;
  }

 private:
  fs::path folder_;
  std::vector<std::pair<std::string, std::string>> links_;
};

// A tool that the machine let down says nothing about the code. Throws std::system_error.
void blame_machine(const os::Finished& finished, const std::string& tool, const fs::path& folder) {
  const auto says = [&](const char* words) {
    return finished.output.find(words) != std::string::npos;
  };
  std::error_code unknown;
  if (says("No space left on device") || says("Disk quota exceeded") ||
      fs::space(folder, unknown).available < kLeastDiskBytes) {
    throw std::system_error(ENOSPC, std::generic_category(),
                            "cannot build in " + folder.parent_path().string());
  }
  if (finished.status.signal == SIGKILL || finished.status.code == 128 + SIGKILL ||
      says("Killed signal terminated") || says("died due to signal 9") ||
      says("virtual memory exhausted") || says("out of memory allocating") ||
      (os::are_mappings_limited() && (says("failed to map segment") || says("memory exhausted") ||
                                      says("annot allocate memory") || says("out of memory")))) {
    errno = ENOMEM;
    os::throw_errno(tool + " did not finish");
  }
  if (os::file_limit() && (finished.status.signal == SIGXFSZ || says("File size limit exceeded") ||
                           says("File too large") || says("died due to signal 25"))) {
    errno = EFBIG;
    os::throw_errno(tool + " did not finish");
  }
  if (finished.status.signal == SIGTERM || says("Terminated signal terminated")) {
    throw std::system_error(ECANCELED, std::generic_category(), tool + " was ended from outside");
  }
}

std::string run_tool(const std::vector<std::string>& arguments, const fs::path& folder,
                     bool in_place, const std::function<bool()>& cancelled) {
  os::Command command{arguments, {{"TMPDIR", folder.string()}, {"LC_ALL", "C"}}};
  // What a flag such as -keep writes must not litter the folder that an agent was started in.
  if (!in_place) command.folder = folder;
  const os::Finished finished = os::run(command, kToolLimit, cancelled);
  if (finished.status.succeeded()) return finished.output;
  if (finished.timed_out) throw BuildFailure(arguments[0] + " did not finish in 10 minutes");
  blame_machine(finished, arguments[0], folder);
  throw BuildFailure(finished.output.empty()
                         ? arguments[0] + " ended with " + finished.status.text()
                         : finished.output);
}

// What the tools read besides the request's own files. Unknown if a linker left no map of GNU's.
std::optional<std::set<std::string>> other_files_read(const Job& job, GlueForm form,
                                                      const SourceTree& tree,
                                                      const IncludeLinks& links) {
  std::vector<std::string> names = os::files_named_by(job.flags);
  if (form == GlueForm::host_functions || form == GlueForm::references) {
    const fs::path map = job.folder / kLinkMap;
    const auto linked = loaded_in(fs::exists(map) ? os::read_file(map) : "");
    if (linked.empty()) return std::nullopt;
    names.insert(names.end(), linked.begin(), linked.end());
  }
  for (const auto& entry : fs::directory_iterator(job.folder)) {
    if (entry.path().extension() != ".d") continue;
    const auto included = prerequisites_of(os::read_file(entry.path()));
    names.insert(names.end(), included.begin(), included.end());
  }
  // nvcc lists the names in #line as files.
  std::erase_if(names,
                [](const std::string& name) { return name == kGlueName || is_matlab(name); });

  std::set<std::string> files;
  for (const std::string& name : names) {
    const std::string file = fs::absolute(links.with_real_names(name)).string();
    // A precompiled header lists a file in the folder of the build that made it.
    if (!file.starts_with(job.folder.parent_path().string() + '/') && !tree.holds(file))
      files.insert(file);
  }
  return files;
}

}  // namespace

std::string BuildName::text() const { return v1::BuildRequest::Kind_Name(kind) + "-" + digest; }

BuildName BuildName::parse(const std::string& text) {
  const std::size_t dash = text.find('-');
  BuildName name{v1::BuildRequest::KERNELS, text.substr(dash + 1)};
  if (!v1::BuildRequest::Kind_Parse(text.substr(0, dash), &name.kind)) {
    throw std::invalid_argument("not the name of a build: " + text);
  }
  return name;
}

Builder::Builder(const fs::path& cache, const store::BlobStore& blobs, bool in_place,
                 std::uint64_t cache_bytes)
    : scratch_(cache / "scratch"),
      blobs_(blobs),
      cache_(cache / "builds", blobs),
      shared_(cache / "builds", blobs, cache_bytes),
      in_place_(in_place),
      free_cores_(os::jobs_at_once()) {}

v1::BuildResponse Builder::build(const v1::BuildRequest& request, const Toolchain& toolchain,
                                 GlueForm form, const std::function<bool()>& cancelled) {
  v1::BuildResponse response;
  try {
    if (const auto programs = toolchain.programs(); !programs.empty()) {
      response.set_compiler(programs[0].string());
    }
    const std::string key = key_of(request, toolchain, in_place_);
    std::optional<Product> product = cache_.find(key);
    response.set_cached(product.has_value());
    if (!product && request.accepts_draft() && form == GlueForm::cubin && in_place_) {
      product = draft(request, toolchain, cancelled);
      response.set_is_draft(product.has_value());
    }
    if (!product) product = compile(request, toolchain, form, key, cancelled);
    response.set_build(BuildName{request.kind(), product->digest}.text());
    response.mutable_spilled_bytes()->insert(product->spills.begin(), product->spills.end());
  } catch (const BuildFailure& failure) {
    response.mutable_fault()->set_kind(failure.unsupported ? v1::Fault::UNSUPPORTED
                                                           : v1::Fault::BUILD_ERROR);
    response.mutable_fault()->set_message(failure.message);
    response.set_function_at_fault(boost::algorithm::contains(failure.message, kGlueName) ||
                                   boost::algorithm::contains(failure.message, "undefined ref") ||
                                   boost::algorithm::contains(failure.message, "instantiation") ||
                                   boost::algorithm::contains(failure.message, "ptxas") ||
                                   failure.unsupported);
  }
  return response;
}

std::optional<Product> Builder::draft(const v1::BuildRequest& request, const Toolchain& toolchain,
                                      const std::function<bool()>& cancelled) try {
  const Toolchain* quick = toolchain.draft();
  if (quick == nullptr) return std::nullopt;
  return compile(request, *quick, GlueForm::cubin, "", cancelled);
} catch (const BuildFailure&) {
  return std::nullopt;
}

Product Builder::compile(const v1::BuildRequest& request, const Toolchain& toolchain, GlueForm form,
                         const std::string& key, const std::function<bool()>& cancelled) {
  free_cores_.acquire();
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> core(
      &free_cores_, [](std::counting_semaphore<>* cores) { cores->release(); });
  const os::TemporaryFolder folder(scratch_);
  const SourceTree tree =
      in_place_ ? SourceTree(request) : SourceTree(request, blobs_, folder.path() / "tree");
  IncludeLinks links(folder.path());

  Job job{.kernels = request.kind() == v1::BuildRequest::KERNELS,
          .functions = request.functions_size(),
          .is_checked = !request.is_unchecked(),
          .folder = folder.path(),
          .output = folder.path() / "output"};
  std::vector<fs::path> sources;
  for (const std::string& source : request.sources()) sources.push_back(tree.locate(source));
  for (const v1::SourceFile& file : request.files()) job.files.push_back(tree.locate(file.path()));
  job.units = write_units(request, tree, form, job.folder);
  std::copy_if(sources.begin(), sources.end(), std::back_inserter(job.prebuilt), is_prebuilt);
  for (const v1::Function& function : request.functions()) job.names.push_back(function.name());
  for (const std::string& include : request.include_folders()) {
    job.preprocessor_arguments.push_back("-I" + links.safe_name(tree.locate(include)));
  }
  const std::string ours = links.safe_name(os::installation_root() / "share/silpil/include");
  job.preprocessor_arguments.push_back("-I" + ours);
  job.stand_ins = ours + "/matlab";
  for (const std::string& flag : request.flags()) job.flags.push_back(tree.locate_in_flag(flag));
  job.libraries.assign(request.libraries().begin(), request.libraries().end());
  job.gpu_libraries.assign(request.gpu_libraries().begin(), request.gpu_libraries().end());
  const fs::path exports = job.folder / "exports.map";
  os::write_file(exports, "{ global: sil_*; local: *; };\n");
  job.export_arguments = {"-Xlinker", "--version-script=" + exports.string(),
                          "-Xlinker", "--gc-sections",
                          "-Xlinker", "-Map=" + (job.folder / kLinkMap).string()};
  job.client_path_of = [&](const std::string& file) {
    // Generated code names it as the client does.
    if (is_matlab(file)) return file;
    const fs::path real = fs::path(links.with_real_names(file)).lexically_normal();
    return tree.holds(real) ? tree.for_client(real.string()) : std::string();
  };
  job.share = [&](const std::string& recipe, const fs::path& file, const auto& make) {
    return shared_.provide(digest_of(key_of({}, toolchain, true) + recipe), file, make);
  };
  Product product;
  job.run = [&](const auto& arguments) {
    std::string output = run_tool(arguments, job.folder, in_place_, cancelled);
    read_spills(output, product.spills);
    return output;
  };

  const auto started = fs::last_write_time(exports);
  try {
    toolchain.build(job);
    bundle_libraries(job);
  } catch (BuildFailure& failure) {
    failure.message = readable(tree.for_client(links.with_real_names(failure.message)), job.folder);
    throw;
  }
  product.digest = blobs_.put(os::read_file(job.output));
  if (key.empty()) return product;

  // A file that was edited meanwhile may or may not be in the result, which then serves this
  // request alone.
  const auto others = other_files_read(job, form, tree, links);
  const auto stamps = others ? stamps_if_unchanged(*others, started) : std::nullopt;
  if (stamps && tree.matches_digests()) cache_.record(key, product, *stamps);
  return product;
}

}  // namespace sil::build
