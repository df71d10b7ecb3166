#include "target-agent/build/staggered_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "common/os/files.h"
#include "common/os/system.h"
#include "common/ptx/parse.h"
#include "proto/wire/stagger.h"
#include "target-agent/build/spills.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;

fs::path kept_files_of(const fs::path& source, const Job& job) {
  const auto unit = std::ranges::find(job.units, source, &Unit::file);
  return job.folder / fmt::format("kept{}", unit - job.units.begin());
}

bool has_copies(const v1::StaggeredCode::Image& image) {
  return std::ranges::any_of(image.kernels(), &v1::StaggeredCode::Kernel::is_copied);
}

v1::StaggeredCode hindered_by(const std::string& obstacle) {
  v1::StaggeredCode code;
  code.set_obstacle(obstacle);
  return code;
}

v1::StaggeredCode hindered_by(const ptx::SyntaxError& error) {
  return hindered_by(
      fmt::format("silpil can't read line {} of the PTX: {}", error.line, error.what()));
}

}  // namespace

StaggeredCopy::StaggeredCopy(const Job& job, Arguments nvcc, bool needs_fatbin, bool is_relocatable)
    : job_(job),
      nvcc_(std::move(nvcc)),
      format_(needs_fatbin ? "fatbin" : "cubin"),
      is_relocatable_(is_relocatable) {
  nvcc_.push_back("-" + format_);
  if (needs_fatbin) nvcc_.emplace_back("-Xfatbin=-compress=false");
}

StaggeredCopy::Arguments StaggeredCopy::arguments_for(const fs::path& source) const {
  if (!job_.is_staggered || source.extension() != ".cu") return {};
  const fs::path folder = kept_files_of(source, job_);
  fs::remove_all(folder);
  fs::create_directory(folder);
  return {"--keep", "--keep-dir", folder.string()};
}

void StaggeredCopy::add(const fs::path& source, const std::string& report) {
  if (job_.is_staggered && source.extension() == ".cu")
    sources_.push_back({kept_files_of(source, job_), report});
}

void StaggeredCopy::start() {
  if (job_.is_staggered) made_ = std::async(std::launch::async, [this] { return make(); });
}

void StaggeredCopy::store() {
  if (!job_.is_staggered) return;
  std::string build = os::read_file(job_.output);
  wire::append_staggered_code(build, made_.valid() ? made_.get() : make());
  os::write_file(job_.output, build);
}

v1::StaggeredCode StaggeredCopy::make() const try {
  v1::StaggeredCode code;
  v1::StaggeredCode::Kernel all_variables;
  std::vector<std::string> texts;
  for (const Source& source : sources_) {
    std::vector<fs::path> files = os::entries_of(source.folder);
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".ptx"; });
    if (files.empty()) return hindered_by("nvcc makes no PTX with these flags");
    StaggeredModule module = stagger(os::read_file(std::ranges::max(files)),
                                     {.wants_only_named = job_.kernels,
                                      .are_parameters_apart = job_.kernels,
                                      .is_relocatable = is_relocatable_,
                                      .registers = registers_in(source.report),
                                      .client_path_of = job_.client_path_of},
                                     *code.mutable_table());
    if (!is_relocatable_ || code.images().empty()) code.add_images();
    v1::StaggeredCode::Image& image = *code.mutable_images()->rbegin();
    for (const auto& kernel : module.kernels) *image.add_kernels() = kernel;
    all_variables.MergeFrom(module.whole);
    texts.push_back(std::move(module.text));
    if (!is_relocatable_ && has_copies(image))
      image.set_code(os::read_file(assemble(source.folder, texts.back())));
  }
  if (!is_relocatable_ || code.images().empty() || !has_copies(code.images(0))) return code;

  v1::StaggeredCode::Image& image = *code.mutable_images(0);
  // A kernel may reach those of any module.
  for (v1::StaggeredCode::Kernel& kernel : *image.mutable_kernels()) {
    *kernel.mutable_constants() = all_variables.constants();
    *kernel.mutable_variables() = all_variables.variables();
  }
  Arguments link = nvcc_;
  for (std::size_t i = 0; i < texts.size(); ++i)
    link.push_back(assemble(sources_[i].folder, texts[i]));
  const fs::path linked = job_.folder / "staggered.linked";
  link.insert(link.end(), {"-dlink", "-o", linked.string()});
  job_.run(link);
  image.set_code(os::read_file(linked));
  return code;
} catch (const ptx::SyntaxError& error) {
  return hindered_by(error);
} catch (const BuildFailure& failure) {
  // Without the name of a file that will be gone.
  const std::size_t error = failure.message.find("error");
  const std::string cause = failure.message.substr(error == std::string::npos ? 0 : error);
  return hindered_by("the staggered copy of the kernels does not build: " +
                     cause.substr(0, cause.find('\n')));
}

std::string StaggeredCopy::assemble(const fs::path& folder, const std::string& text) const {
  const fs::path source = folder / "staggered.ptx";
  const fs::path output = folder / ("staggered." + format_);
  os::write_file(source, text);
  Arguments command = nvcc_;
  command.insert(command.end(), {"-o", output.string(), source.string()});
  job_.run(command);
  return output;
}

void append_staggered_copy(std::string& ptx, const Job& job) {
  v1::StaggeredCode code;
  try {
    const StaggeredModule module = stagger(ptx,
                                           {.are_parameters_apart = true,
                                            .client_path_of = job.client_path_of,
                                            .own_path = job.client_path_of(job.prebuilt.at(0))},
                                           *code.mutable_table());
    v1::StaggeredCode::Image& image = *code.add_images();
    for (const auto& kernel : module.kernels) *image.add_kernels() = kernel;
    if (has_copies(image)) image.set_code(module.text);
  } catch (const ptx::SyntaxError& error) {
    code = hindered_by(error);
  }
  wire::append_staggered_code(ptx, code);
}

}  // namespace sil::build
