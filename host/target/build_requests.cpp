#include "host/target/build_requests.h"

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "host/target/compiler_flags.h"
#include "host/target/generated_code.h"
#include "host/target/signature.h"
#include "host/target/source_facts.h"
#include "proto/wire/arguments.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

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
void declare_own_types(v1::Function& function, const v1::BuildRequest& request,
                       SourceFiles& files) {
  const fs::path source = request.sources(static_cast<int>(function.source()));
  if (source.extension() != ".c") return;
  const SourceFacts facts(request, files);
  const std::optional<cxx::Prototype> prototype = facts.prototype_of(function);
  if (!prototype) return;
  const std::string& text = prototype->text;
  if (function.records().empty() && !has(text, "emxArray") && !has(text, "creal") &&
      !has(text, "boolean_T"))
    return;
  function.set_prototype(text);
  for (const fs::path& header : facts.headers_of(source))
    function.add_headers((fs::canonical(header.parent_path()) / header.filename()).string());
}

// `origins` are files that the build depends on, though no compiler reads them.
v1::BuildRequest request_for(v1::BuildRequest::Kind kind, const Paths& sources,
                             const Paths& origins, const Paths& folders,
                             const std::vector<std::string>& defines, SourceFiles& files) {
  v1::BuildRequest request;
  request.set_kind(kind);
  std::set<fs::path> named(sources.begin(), sources.end());
  named.insert(origins.begin(), origins.end());
  for (const fs::path& path : named) {
    v1::SourceFile& file = *request.add_files();
    file.set_path(path.string());
    file.set_digest(files.digest_of(path));
  }
  for (const fs::path& source : sources) request.add_sources(source.string());
  for (const fs::path& folder : folders) request.add_include_folders(folder.string());
  for (const std::string& define : defines) request.add_defines(define);
  return request;
}

// A helper of GPU Coder's whose header is missing would meet our stand-in, which defines it too.
void leave_out_replaced_helpers(v1::BuildRequest& request, SourceFiles& files) {
  const fs::path stand_ins = os::installation_root() / "share/silpil/include/matlab";
  const SourceFacts facts(request, files);
  std::vector<std::string> kept;
  for (const fs::path source : request.sources()) {
    const std::string stem = source.stem();
    const auto is_its_own = [&](const fs::path& header) { return header.stem() == stem; };
    if (!stem.starts_with("MW") || !fs::exists(stand_ins / (stem + ".hpp")) ||
        std::ranges::any_of(facts.headers_of(source), is_its_own))
      kept.push_back(source);
  }
  if (!kept.empty()) request.mutable_sources()->Assign(kept.begin(), kept.end());
}

void add_functions(const suite::Test& test, const GeneratedCode& generated,
                   v1::BuildRequest& request) {
  request.add_functions()->set_name(test.is_generated() ? generated.function : test.function);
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
}

Written written_in(const suite::Test& test, const v1::BuildRequest& request, SourceFiles& files) {
  const SourceFacts facts(request, files);
  if (test.is_mex())
    return test.key_lines.contains("memory") ? Written() : Written{{}, facts.gpu_array_inputs()};
  const auto may_have_sizes = [](const suite::Declared& declared) {
    return is_array(declared.role) && declared.memory == suite::Memory::host;
  };
  if (test.is_generated() || std::ranges::none_of(test.declared, may_have_sizes)) return {};
  return {facts.prototype_of(request.functions(0)).value_or(cxx::Prototype()).parameters};
}

}  // namespace

CodeToBuild code_of(const suite::Test& test, const std::vector<std::string>& defines,
                    SourceFiles& files) {
  const GeneratedCode generated = test.is_generated() ? generated_code_of(test) : GeneratedCode();
  const CompilerFlags flags = sort_flags(test.flags);
  Paths folders = test.include;
  folders.insert(folders.end(), flags.folders.begin(), flags.folders.end());
  folders.insert(folders.end(), generated.folders.begin(), generated.folders.end());
  const bool is_kernel = test.kind == suite::Test::Kind::kernel;
  CodeToBuild code{request_for(is_kernel ? v1::BuildRequest::KERNELS : v1::BuildRequest::ENTRIES,
                               test.is_generated() ? generated.sources : test.sources,
                               generated.origins, folders, defines, files)};
  v1::BuildRequest& request = code.request;
  for (const std::string& flag : flags.without_folders) request.add_flags(flag);
  for (const std::string& library : test.libraries) request.add_libraries(library);
  if ((code.refusal = generated.refusal)) return code;
  for (const std::string& library : generated.libraries)
    library == "cublas" ? request.add_gpu_libraries(library) : request.add_libraries(library);
  if (request.sources_size() > 1) leave_out_replaced_helpers(request, files);

  add_functions(test, generated, request);
  if (test.is_mex() && SourceFacts(request, files).wants_split_complex())
    request.add_defines("MX_HAS_INTERLEAVED_COMPLEX=0");
  for (v1::Function& function : *request.mutable_functions())
    function.set_source(SourceFacts(request, files).home_of(function));
  code.convention = convention_of_code(test, written_in(test, request, files));
  if (!test.is_generated())
    request.mutable_functions(0)->MergeFrom(function_of(code.convention, test.function, false));
  for (v1::Function& function : *request.mutable_functions())
    declare_own_types(function, request, files);
  return code;
}

v1::BuildRequest request_for_helper(const suite::Test& test, suite::Purpose purpose,
                                    const suite::HostFunction& function,
                                    const std::vector<std::string>& defines, SourceFiles& files) {
  v1::BuildRequest request =
      request_for(v1::BuildRequest::REFERENCES, {function.file}, {}, test.include, defines, files);
  v1::Function& wanted = *request.add_functions();
  wanted.set_name(function.function);
  Convention convention = convention_of(test, purpose);
  if (purpose == suite::Purpose::check && test.declared.back().role == suite::Role::result) {
    const auto prototype = SourceFacts(request, files).prototype_of(wanted);
    if (prototype && prototype->parameters.size() > convention.count())
      add_returned_value(test, convention);
  }
  wanted = function_of(convention, function.function, true);
  declare_own_types(wanted, request, files);
  return request;
}

}  // namespace sil::target
