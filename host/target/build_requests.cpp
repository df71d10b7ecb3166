#include "host/target/build_requests.h"

#include "host/target/generated_code.h"
#include "host/target/prototype.h"
#include "host/target/signature.h"
#include "proto/data/file_kinds.h"
#include "proto/wire/arguments.h"
#include "target-agent/os/files.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;

bool has(const std::string& text, std::string_view word) {
  return text.find(word) != std::string::npos;
}

// A spelling that is valid whether or not the source has declared the type.
std::string spelling_of(const suite::Declared& argument, bool for_reference) {
  const ElementType type = argument.type;
  if (argument.role == suite::Role::stream) return "struct CUstream_st*";
  if (argument.record) return argument.cpp_type;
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

void add_record(const suite::Record& record, v1::Function& function) {
  for (const v1::Record& known : function.records()) {
    if (known.name() == record.name) return;
  }
  v1::Record described;
  described.set_name(record.name);
  described.set_id(id_of(record));
  described.set_bytes(record.bytes);
  for (const suite::Record::Field& field : record.fields) {
    v1::Record::Field& added = *described.add_fields();
    added.set_name(field.name);
    added.set_type(spelling_of(
        {.type = field.type, .cpp_type = field.cpp_type, .record = field.record}, false));
    added.set_offset(field.offset);
    added.set_bytes(field.type.bytes() * count_of(field.shape));
    added.set_count(field.shape.empty() ? 0 : count_of(field.shape));
    if (field.record) {
      add_record(*field.record, function);
    } else {
      added.set_scalar(wire::to_wire(field.type.scalar));
      added.set_lanes(field.type.lanes);
    }
  }
  *function.add_records() = std::move(described);
}

v1::Function function_of(const Convention& convention, const std::string& name,
                         bool for_reference) {
  v1::Function function;
  function.set_name(name);
  for (const Convention::Parameter& argument : convention.parameters) {
    if (argument.memory == suite::Memory::symbol) continue;
    if (argument.record) add_record(*argument.record, function);
    const std::string type = spelling_of(argument, for_reference);
    if (argument.role == suite::Role::result) {
      function.set_result_type(type);
    } else if (argument.role == suite::Role::value || argument.role == suite::Role::stream) {
      function.add_parameter_types(type);
    } else {
      function.add_parameter_types((argument.role == suite::Role::in ? "const " : "") + type + "*");
    }
  }
  return function;
}

// A C function is otherwise called with the types that the suite expects, which can't be these.
void declare_own_types(v1::Function& function, const fs::path& source,
                       const SourceFiles::Paths& folders, SourceFiles& files) {
  if (source.extension() != ".c") return;
  const std::optional<Prototype> prototype = prototype_in(files.text_of(source), function.name());
  if (!prototype) return;
  const std::string& text = prototype->text;
  if (function.records().empty() && !has(text, "emxArray") && !has(text, "creal") &&
      !has(text, "boolean_T"))
    return;
  function.set_prototype(text);
  for (const fs::path& header : files.headers_of(source, folders))
    function.add_headers(header.string());
}

// What the flags say about files, which an agent on another machine must be told apart.
struct Flags {
  SourceFiles::Paths folders;
  // Files that the build depends on, though no source includes them.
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

// A helper of GPU Coder's whose header is missing would meet our stand-in, which defines it too.
SourceFiles::Paths sources_of(const suite::Test& test, const Flags& flags, SourceFiles& files) {
  SourceFiles::Paths sources = test.sources;
  const fs::path stand_ins = os::installation_root() / "share/silpil/include/matlab";
  std::erase_if(sources, [&](const fs::path& source) {
    const std::string stem = source.stem();
    if (!stem.starts_with("MW") || !fs::exists(stand_ins / (stem + ".hpp")) ||
        test.sources.size() == 1)
      return false;
    const SourceFiles::Paths headers = files.headers_of(source, flags.folders);
    return std::none_of(headers.begin(), headers.end(),
                        [&](const fs::path& header) { return header.stem() == stem; });
  });
  return sources.empty() ? test.sources : sources;
}

// MATLAB has an older and a newer way to hold complex numbers, and a source suits one.
bool wants_split_complex(const v1::BuildRequest& request, SourceFiles& files) {
  bool is_older = false;
  for (const v1::SourceFile& file : request.files()) {
    const std::string& text = files.text_of(file.path());
    if (has(text, "MX_HAS_INTERLEAVED_COMPLEX")) return false;
    is_older = is_older || has(text, "mxGetPi") || has(text, "mxSetPi") || has(text, "etImagData");
  }
  return is_older;
}

}  // namespace

Convention convention_of_code(const suite::Test& test, SourceFiles& files) {
  if (test.is_generated()) return convention_of_code(test);
  const fs::path& home =
      test.sources[files.home_of(test.function, false, test.sources, sort_flags(test).folders)];
  const bool may_have_sizes = !is_prebuilt(home) && has(files.text_of(home), "_size");
  const auto prototype =
      may_have_sizes ? prototype_in(files.text_of(home), test.function) : std::nullopt;
  return convention_of_code(test, prototype.value_or(Prototype()).parameters);
}

v1::BuildRequest request_for_code(const suite::Test& test, const std::vector<std::string>& defines,
                                  SourceFiles& files) {
  Flags flags = sort_flags(test);
  const GeneratedCode generated = test.is_generated() ? generated_code_of(test) : GeneratedCode();
  const SourceFiles::Paths sources =
      test.is_generated() ? generated.sources : sources_of(test, flags, files);
  flags.folders.insert(flags.folders.end(), generated.folders.begin(), generated.folders.end());
  flags.included.insert(flags.included.end(), generated.origins.begin(), generated.origins.end());
  const bool is_kernel = test.kind == suite::Test::Kind::kernel;
  v1::BuildRequest request =
      request_for(is_kernel ? v1::BuildRequest::KERNELS : v1::BuildRequest::ENTRIES, sources, flags,
                  defines, files);
  if (test.is_mex() && wants_split_complex(request, files))
    request.add_defines("MX_HAS_INTERLEAVED_COMPLEX=0");
  for (const std::string& library : test.libraries) request.add_libraries(library);
  if (generated.refusal) return request;
  for (const std::string& library : generated.libraries)
    library == "cublas" ? request.add_gpu_libraries(library) : request.add_libraries(library);
  if (test.is_generated()) {
    request.add_functions()->set_name(generated.function);
  } else {
    *request.add_functions() = function_of(convention_of_code(test, files), test.function, false);
  }
  for (const std::string& name :
       {test.init, test.is_generated() ? generated.terminate : test.terminate}) {
    if (!name.empty()) request.add_functions()->set_name(name);
  }
  for (const suite::Declared& declared : test.declared) {
    if (declared.memory != suite::Memory::symbol) continue;
    v1::Function& variable = *request.add_functions();
    variable.set_name(declared.name);
    variable.set_is_variable(true);
    if (declared.record) add_record(*declared.record, variable);
  }
  for (v1::Function& function : *request.mutable_functions()) {
    function.set_source(
        files.home_of(function.name(), function.is_variable(), sources, flags.folders));
    declare_own_types(function, sources[function.source()], flags.folders, files);
  }
  return request;
}

v1::BuildRequest request_for_helper(const suite::Test& test, suite::Purpose purpose,
                                    const suite::HostFunction& function,
                                    const std::vector<std::string>& defines, SourceFiles& files) {
  v1::BuildRequest request = request_for(v1::BuildRequest::REFERENCES, {function.file},
                                         {.folders = test.include}, defines, files);
  Convention convention = convention_of(test, purpose);
  if (purpose == suite::Purpose::check) {
    const auto prototype = prototype_in(files.text_of(function.file), function.function);
    if (prototype && prototype->parameters.size() > convention.count())
      add_returned_value(test, convention);
  }
  *request.add_functions() = function_of(convention, function.function, true);
  declare_own_types(*request.mutable_functions(0), function.file, test.include, files);
  return request;
}

}  // namespace sil::target
