#include "host/target/build_requests.h"

#include "common/base/digest.h"
#include "common/numbers/number_types.h"
#include "host/target/signature.h"
#include "proto/wire/arguments.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;

// A spelling that is valid whether or not the source has declared the type.
std::string spelling_of(const suite::Declared& argument, bool for_reference) {
  const ElementType type = argument.type;
  if (argument.role == suite::Role::stream) return "struct CUstream_st*";
  if (argument.record || argument.is_null || argument.cpp_type == "void") return argument.cpp_type;
  if (type.lanes == 1) {
    return for_reference && is_narrower_than_float(type.scalar) ? "float" : argument.cpp_type;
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
    if (!field.emx_type.empty()) added.set_type(field.emx_type);
    added.set_offset(field.offset);
    added.set_is_pointer(field.is_pointer);
    added.set_bytes(field.is_pointer ? sizeof(void*) : field.type.bytes() * count_of(field.shape));
    added.set_count(field.shape.empty() ? 0 : count_of(field.shape));
    if (field.record) {
      add_record(*field.record, function);
    } else if (field.cpp_type != "void") {
      added.set_scalar(wire::to_wire(field.type.scalar));
      added.set_lanes(field.type.lanes);
    }
  }
  *function.add_records() = std::move(described);
}

v1::Function function_of(const code::Export& exported, bool for_reference) {
  v1::Function function;
  function.set_name(exported.name);
  function.set_source(exported.source);
  function.set_is_variable(exported.use == code::Export::Use::variable);
  function.set_call(static_cast<v1::Function::Call>(exported.call));
  function.set_constructor_parameters(exported.constructor_parameters);
  function.set_prototype(exported.prototype);
  for (const fs::path& header : exported.headers) function.add_headers(header.string());
  if (exported.record) add_record(*exported.record, function);
  for (const suite::Declared& argument : exported.signature) {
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

}  // namespace

v1::BuildRequest request_for(const code::Build& build) {
  v1::BuildRequest request;
  request.set_kind(static_cast<v1::BuildRequest::Kind>(build.product));
  for (const auto& [path, digest] : build.files) {
    v1::SourceFile& file = *request.add_files();
    file.set_path(path.string());
    file.set_digest(digest);
  }
  for (const fs::path& source : build.sources) request.add_sources(source.string());
  for (const fs::path& folder : build.include_folders) request.add_include_folders(folder.string());
  for (const std::string& define : build.defines) request.add_defines(define);
  for (const std::string& flag : build.flags) request.add_flags(flag);
  for (const std::string& library : build.libraries) request.add_libraries(library);
  for (const std::string& library : build.gpu_libraries) request.add_gpu_libraries(library);
  for (const code::Export& each : build.exports)
    *request.add_functions() = function_of(each, build.product == code::Build::Product::references);
  if (build.tool == code::Build::Tool::coverage) request.set_tool(v1::TOOL_COVERAGE);
  if (build.tool == code::Build::Tool::debugger) request.set_tool(v1::TOOL_DEBUGGER);
  request.set_is_unchecked(build.is_unchecked);
  request.set_is_twin(build.is_twin);
  request.set_accepts_draft(build.accepts_draft);
  return request;
}

std::string digest_of_build(const code::Build& build) {
  return digest_of(request_for(build).SerializeAsString());
}

os::Dependencies files_read_by(const v1::BuildResponse& built) {
  os::Dependencies files;
  for (const v1::Dependency& each : built.dependencies()) files.add(each.path(), each.state());
  return files;
}

}  // namespace sil::target
