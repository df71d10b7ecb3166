#include "host/target/build_requests.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;

// A spelling that is valid whether or not the source has declared the type.
std::string spelling_of(const suite::Argument& argument, bool for_reference) {
  const ElementType type = argument.type;
  if (type.lanes == 1) {
    return for_reference && size_of(type.scalar) == 2 && is_floating(type.scalar)
               ? "float"
               : argument.cpp_type;
  }
  if (argument.cpp_type.starts_with("cu")) {
    return type.scalar == Scalar::f32 ? "struct float2" : "struct double2";
  }
  return "struct " + argument.cpp_type;
}

v1::Function function_of(const suite::Test& test, const std::string& name, bool for_reference) {
  v1::Function function;
  function.set_name(name);
  for (const suite::Argument& argument : test.arguments) {
    const std::string type = spelling_of(argument, for_reference);
    if (argument.role == suite::Role::result) {
      function.set_result_type(type);
    } else if (argument.role == suite::Role::value) {
      function.add_parameter_types(type);
    } else {
      function.add_parameter_types((argument.role == suite::Role::in ? "const " : "") + type + "*");
    }
  }
  return function;
}

// What the flags say about files, which an agent on another machine must be told apart.
struct Flags {
  SourceFiles::Paths folders;
  SourceFiles::Paths included;
  std::vector<std::string> others;
};

Flags sort_flags(const suite::Test& test) {
  Flags sorted{.folders = test.include};
  for (std::size_t i = 0; i < test.flags.size(); ++i) {
    const std::string& flag = test.flags[i];
    const bool has_next = i + 1 < test.flags.size();
    if ((flag == "-I" || flag == "--include-path") && has_next) {
      sorted.folders.push_back(fs::path(test.flags[++i]).lexically_normal());
    } else if (flag.starts_with("-I/")) {
      sorted.folders.push_back(fs::path(flag.substr(2)).lexically_normal());
    } else {
      if ((flag == "-include" || flag == "--pre-include") && has_next &&
          fs::is_regular_file(test.flags[i + 1])) {
        sorted.included.emplace_back(test.flags[i + 1]);
      }
      sorted.others.push_back(flag);
    }
  }
  return sorted;
}

v1::BuildRequest request_for(v1::BuildRequest::Kind kind, const SourceFiles::Paths& sources,
                             const Flags& flags, const std::vector<std::string>& defines,
                             SourceFiles& files) {
  v1::BuildRequest request;
  request.set_kind(kind);
  SourceFiles::Paths roots = sources;
  roots.insert(roots.end(), flags.included.begin(), flags.included.end());
  for (const auto& [path, digest] : files.closure(roots, flags.folders, defines)) {
    v1::SourceFile& file = *request.add_files();
    file.set_path(path.string());
    file.set_digest(digest);
  }
  for (const fs::path& source : sources) request.add_sources(source.string());
  for (const fs::path& folder : flags.folders) request.add_include_folders(folder.string());
  for (const std::string& define : defines) request.add_defines(define);
  for (const std::string& flag : flags.others) request.add_flags(flag);
  return request;
}

}  // namespace

v1::BuildRequest request_for_code(const suite::Test& test, const std::vector<std::string>& defines,
                                  SourceFiles& files) {
  const Flags flags = sort_flags(test);
  const bool is_kernel = test.kind == suite::Test::Kind::kernel;
  v1::BuildRequest request =
      request_for(is_kernel ? v1::BuildRequest::KERNELS : v1::BuildRequest::ENTRIES, test.sources,
                  flags, defines, files);
  for (const std::string& library : test.libraries) request.add_libraries(library);
  *request.add_functions() = function_of(test, test.function, false);
  for (const std::string& name : {test.init, test.terminate}) {
    if (!name.empty()) request.add_functions()->set_name(name);
  }
  for (v1::Function& function : *request.mutable_functions()) {
    function.set_source(files.home_of(function.name(), test.sources, flags.folders));
  }
  return request;
}

v1::BuildRequest request_for_reference(const suite::Test& test,
                                       const std::vector<std::string>& defines,
                                       SourceFiles& files) {
  v1::BuildRequest request = request_for(v1::BuildRequest::REFERENCES, {test.reference->file},
                                         {.folders = test.include}, defines, files);
  *request.add_functions() = function_of(test, test.reference->function, true);
  return request;
}

}  // namespace sil::target
