// Calls mexFunction as MATLAB would, and defines the functions of mex.h. One unit of a build
// includes it. It suits C++14.
#pragma once

#include <cstdarg>
#include <exception>

#include "../export.h"
#include "gpu_api.h"
#include "matrix_api.h"

#ifdef SILPIL_EMLRT
#include "emlrt_api.h"
#endif

namespace sil_mex {

constexpr unsigned char kInoutRole = 3;

// By the protocol's Scalar. The glue defines it.
extern const mxClassID kClasses[];

inline Form form_of(const sil_module::Array& argument) {
  const mwSize one = 1;
  return make_form(std::max(argument.rank, 1), argument.rank > 0 ? argument.shape : &one,
                   kClasses[argument.scalar], argument.lanes == 2 ? mxCOMPLEX : mxREAL);
}

// It uses the harness's guarded memory wherever it can.
inline mxArray* input_for(const sil_module::Array& argument) {
  const Form form = form_of(argument);
  if (argument.on_device) {
    mxGPUArray view;
    static_cast<Form&>(view) = form;
    view.memory.reset(argument.data, [](void* /*borrowed*/) {});
    return mxGPUCreateMxArrayOnGPU(&view);
  }
  if (is_split(form)) return array_from_interleaved(form, argument.data);
  mxArray* array = make_array(form);
  array->data = argument.data;
  return array;
}

// A struct's fields come as arguments named "cam.fx", one after the other. Adds `value` to `parent`
// under what `path` says.
inline void add_field(mxArray* parent, const std::string& path, mxArray* value) {
  const size_t dot = path.find('.');
  const std::string name = path.substr(0, dot);
  if (mxGetFieldNumber(parent, name.c_str()) < 0) {
    parent->field_names.push_back(name);
    parent->fields.push_back(dot == std::string::npos ? value
                                                      : mxCreateStructMatrix(1, 1, 0, nullptr));
  }
  if (dot != std::string::npos)
    add_field(mxGetField(parent, 0, name.c_str()), path.substr(dot + 1), value);
}

inline std::string class_text(const Form& form) {
  mxArray named;
  named.id = form.id;
  return std::string(form.is_complex ? "complex " : "") + mxGetClassName(&named);
}

inline void deliver(sil_module::Context* context, unsigned index, const mxArray* output) {
  if (state().arrays.count(output) == 0) {
    return context->complain(context, kMismatch, index, "was not assigned in plhs");
  }
  if (output->on_device) output = mxGPUCreateMxArrayOnCPU(output->on_device.get());
  const Form wanted = form_of(context->arguments[index]);
  if (output->id != wanted.id || (output->is_complex && !wanted.is_complex)) {
    const std::string message =
        "came back as " + class_text(*output) + ", not " + class_text(wanted);
    return context->complain(context, kMismatch, index, message.c_str());
  }
  const void* numbers = interleaved(*output);
  if (wanted.is_complex && !output->is_complex) {
    void* widened = mxCalloc(2, output->interleaved_bytes());
    copy_parts(widened, 2, numbers, 1, output->count(), output->part_bytes());
    numbers = widened;
  }
  context->deliver(context, index, numbers, static_cast<int>(output->shape.size()),
                   output->shape.data());
}

inline void call_with(sil_module::Context* context) {
  mxArray* all = mxCreateStructMatrix(1, 1, 0, nullptr);
  std::vector<unsigned> outputs;
  std::map<unsigned, const mxArray*> updated;
  for (unsigned i = 0; i < context->count; ++i) {
    const sil_module::Array& argument = context->arguments[i];
    if (argument.role == sil_module::kOutRole) {
      outputs.push_back(i);
      continue;
    }
    mxArray* input = input_for(argument);
    add_field(all, argument.name, input);
    if (argument.role == kInoutRole && !argument.on_device) updated[i] = input;
  }
  std::vector<const mxArray*> inputs(all->fields.begin(), all->fields.end());
  // There is always room for `ans`.
  std::vector<mxArray*> results(outputs.size() + 1);
  mexFunction(static_cast<int>(outputs.size()), results.data(), static_cast<int>(inputs.size()),
              inputs.data());
  for (size_t i = 0; i < outputs.size(); ++i) deliver(context, outputs[i], results[i]);
  for (const auto& entry : updated) deliver(context, entry.first, entry.second);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the worker reports it.
inline void call(void** /*arguments*/, void* /*result*/, sil_module::Context* context) noexcept {
  state().is_in_mex_function = true;
  try {
    call_with(context);
  } catch (const Error& error) {
    context->complain(context, error.problem, context->count, error.message.c_str());
  }
  state().is_in_mex_function = false;
  for (void* memory : state().adopted) std::free(memory);
  state().adopted.clear();
  auto& arrays = state().arrays;
  for (auto next = arrays.begin(); next != arrays.end();) {
    next = next->second->is_persistent ? std::next(next) : arrays.erase(next);
  }
  if (state().heap.end_call()) {
    context->complain(context, kOutOfBounds, context->count,
                      "wrote beyond an mxArray's data, or memory from mxMalloc");
  }
}

constexpr sil_module::Function kFunction = {
    &call, {0, {sil_module::kValue, sil_module::kAny, 0, 0, 0, 0}, {}}};

inline std::string formatted(const char* format, va_list values) {
  char text[2048];
  std::vsnprintf(text, sizeof text, format, values);
  return text;
}

}  // namespace sil_mex

extern "C" {

void mexErrMsgTxt(const char* message) {
  throw sil_mex::Error{sil_mex::kCrash, std::string("raised the error: ") + message};
}

void mexErrMsgIdAndTxt(const char* id, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const std::string message = sil_mex::formatted(format, values);
  va_end(values);
  throw sil_mex::Error{sil_mex::kCrash, std::string("raised the error ") + id + ": " + message};
}

void mexWarnMsgTxt(const char* message) { std::printf("Warning: %s\n", message); }

void mexWarnMsgIdAndTxt(const char* /*id*/, const char* format, ...) {
  va_list values;
  va_start(values, format);
  mexWarnMsgTxt(sil_mex::formatted(format, values).c_str());
  va_end(values);
}

int mexPrintf(const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int printed = std::vprintf(format, values);
  va_end(values);
  return printed;
}

const char* mexFunctionName() { return "mexFunction"; }

void mexMakeArrayPersistent(mxArray* array) {
  if (array == nullptr) return;
  array->is_persistent = true;
  mexMakeMemoryPersistent(array->data);
  mexMakeMemoryPersistent(array->imaginary);
  for (mxArray* field : array->fields) mexMakeArrayPersistent(field);
}

void mexMakeMemoryPersistent(void* memory) { sil_mex::state().heap.keep(memory); }
int mexAtExit(void (* /*handler*/)()) { return 0; }
void mexLock() { ++sil_mex::state().locks; }
void mexUnlock() { --sil_mex::state().locks; }
bool mexIsLocked() { return sil_mex::state().locks > 0; }

int mexEvalString(const char* command) {
  if (std::strncmp(command, "drawnow", 7) == 0) return 0;
  throw sil_mex::Error{sil_mex::kUnsupported, std::string("it needs MATLAB to run ") + command};
}

int mexCallMATLAB(int /*output_count*/, mxArray* /*outputs*/[], int /*input_count*/,
                  mxArray* /*inputs*/[], const char* function) {
  return mexEvalString(function);
}

}  // extern "C"
