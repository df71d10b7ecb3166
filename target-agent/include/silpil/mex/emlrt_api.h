// The functions of emlrt.h. One unit of a build includes it. It suits C++14.
#pragma once

#include <cmath>
#include <cstdio>
#include <utility>

#include "../../matlab/emlrt.h"
#include "arrays.h"

namespace sil_mex {

// Only the caller of mexFunction catches errors.
[[noreturn]] inline void end_call(const Error& error) {
  if (state().is_in_mex_function) throw Error(error);
  std::fprintf(stderr, "%s\n", error.message.c_str());
  std::abort();
}

template <class Place>
[[noreturn]] void raise_at(const Place* place, const std::string& what) {
  std::string message = "raised the error: " + what;
  if (place != nullptr)
    message += std::string(", in ") + place->function + " at line " + std::to_string(place->line);
  end_call({kCrash, message});
}

inline std::vector<mwSize> lengths_at(const void* shape, size_t rank) {
  const auto* first = static_cast<const int*>(shape);
  return {first, first + rank};
}

template <class Lengths>
std::string size_text(const Lengths& lengths) {
  std::string text;
  for (const mwSize length : lengths)
    text += "[" + (static_cast<int>(length) < 0 ? ":" : std::to_string(length)) + "]";
  return text;
}

inline void require_equal_sizes(const std::vector<mwSize>& a, const std::vector<mwSize>& b,
                                const emlrtECInfo* place) {
  if (a != b) raise_at(place, "the sizes " + size_text(a) + " and " + size_text(b) + " differ");
}

inline std::string path_of(const emlrtMsgIdentifier& name) {
  return (name.fParent != nullptr ? path_of(*name.fParent) + "." : "") + name.fIdentifier;
}

}  // namespace sil_mex

extern "C" {

int emlrtAllocRegionTLSs(emlrtConstCTX /*context*/, bool is_nested, int most_threads,
                         int processors) {
  return is_nested ? 1 : std::min(most_threads, processors);
}

bool emlrtFirstTimeR2012b(emlrtConstCTX /*context*/) {
  static bool is_first = true;
  return std::exchange(is_first, false) || !sil_mex::state().is_in_mex_function;
}

void sil_emlrt_raise(const char* what, const emlrtRTEInfo* place) {
  sil_mex::raise_at(place, what);
}

int emlrtDynamicBoundsCheckR2012b(int index, int first, int last, const emlrtBCInfo* place,
                                  emlrtConstCTX /*context*/) {
  if (index >= first && index <= last) return index;
  sil_mex::raise_at(place, "the index " + std::to_string(index) + " of " + place->array +
                               " is not from " + std::to_string(first) + " to " +
                               std::to_string(last));
}

double emlrtIntegerCheckR2012b(double value, const emlrtDCInfo* place, emlrtConstCTX /*context*/) {
  if (value == std::floor(value) && std::fabs(value) <= MAX_int32_T) return value;
  sil_mex::raise_at(place, std::to_string(value) + " is no index or size");
}

double emlrtNonNegativeCheckR2012b(double value, const emlrtDCInfo* place,
                                   emlrtConstCTX /*context*/) {
  if (value >= 0) return value;
  sil_mex::raise_at(place, "the size " + std::to_string(value) + " is negative");
}

size_t emlrtSizeMulR2012b(size_t a, size_t b, const emlrtRTEInfo* place,
                          emlrtConstCTX /*context*/) {
  if (b != 0 && a > MAX_int32_T / b) sil_mex::raise_at(place, "an array is too large");
  return a * b;
}

void emlrtSizeEqCheck1DR2012b(int a, int b, const emlrtECInfo* place, emlrtConstCTX /*context*/) {
  sil_mex::require_equal_sizes(sil_mex::lengths_at(&a, 1), sil_mex::lengths_at(&b, 1), place);
}

void emlrtSizeEqCheckNDR2012b(const void* a, const void* b, const emlrtECInfo* place,
                              emlrtConstCTX /*context*/) {
  const size_t rank = std::max(place->axis, 1);
  sil_mex::require_equal_sizes(sil_mex::lengths_at(a, rank), sil_mex::lengths_at(b, rank), place);
}

void emlrtDimSizeImpxCheckR2021b(int a, int b, const emlrtECInfo* place, emlrtConstCTX context) {
  if (a != 1 && b != 1) emlrtSizeEqCheck1DR2012b(a, b, place, context);
}

void emlrtSubAssignSizeCheckR2012b(const void* a, int rank_of_a, const void* b, int rank_of_b,
                                   const emlrtECInfo* place, emlrtConstCTX /*context*/) {
  std::vector<mwSize> sides[] = {sil_mex::lengths_at(a, rank_of_a),
                                 sil_mex::lengths_at(b, rank_of_b)};
  for (std::vector<mwSize>& side : sides) {
    if (std::count(side.begin(), side.end(), 0) > 0) side.assign(1, 0);
    side.erase(std::remove(side.begin(), side.end(), 1), side.end());
  }
  sil_mex::require_equal_sizes(sides[0], sides[1], place);
}

void emlrtForLoopVectorCheckR2012b(double first, double step, double last, mxClassID /*id*/,
                                   int /*count*/, const emlrtRTEInfo* place,
                                   emlrtConstCTX /*context*/) {
  if (step != 0 && (last - first) / step >= MAX_int32_T)
    sil_mex::raise_at(place, "a loop has too many iterations");
}

const mxArray* sil_emlrt_field(const mxArray* array, int index, const char* name) {
  const mxArray* field = mxIsStruct(array) ? mxGetField(array, index, name) : nullptr;
  if (field == nullptr)
    sil_emlrt_raise(("an input has no field " + std::string(name)).c_str(), nullptr);
  return field;
}

mxArray* emlrtCreateNumericArray(int rank, const void* shape, mxClassID id, mxComplexity kind) {
  return mxCreateNumericArray(rank, sil_mex::lengths_at(shape, rank).data(), id, kind);
}

void emlrtInitCharArrayR2013a(emlrtConstCTX /*context*/, int count, const mxArray* array,
                              const char* text) {
  std::copy_n(text, count, mxGetChars(array));
}

void emlrtMxSetData(mxArray* array, void* data) {
  sil_mex::State& state = sil_mex::state();
  const auto holds_it = [&](const auto& entry) { return entry.second->data == data; };
  if (!state.heap.owns(data) && std::none_of(state.arrays.begin(), state.arrays.end(), holds_it))
    state.adopted.push_back(data);
  array->data = data;
}

void emlrtSetDimensions(mxArray* array, const int* shape, int rank) {
  array->reshape(sil_mex::lengths_at(shape, rank).data(), rank);
}

void emlrtCheckVsBuiltInR2012b(emlrtConstCTX /*context*/, const emlrtMsgIdentifier* name,
                               const mxArray* array, const char* class_name, bool is_complex,
                               unsigned rank, const void* bounds, const bool* may_vary,
                               int* shape) {
  std::vector<mwSize> wanted = sil_mex::lengths_at(bounds, rank);
  std::vector<mwSize> given = array->shape;
  given.resize(std::max(given.size(), wanted.size()), 1);
  wanted.resize(given.size(), 1);
  bool fits = mxIsClass(array, class_name) && (is_complex || !array->is_complex);
  for (size_t axis = 0; axis < given.size(); ++axis) {
    // The -1 of an axis without a bound has become the largest length.
    const bool varies = may_vary != nullptr && axis < rank && may_vary[axis];
    fits = fits && (varies ? given[axis] <= wanted[axis] : given[axis] == wanted[axis]);
    if (shape != nullptr && axis < rank) shape[axis] = static_cast<int>(given[axis]);
  }
  if (fits) return;
  const std::string message = sil_mex::path_of(*name) + " is " +
                              (array->is_complex ? "complex " : "") + mxGetClassName(array) +
                              sil_mex::size_text(given) + ", but the code was generated for " +
                              class_name + sil_mex::size_text(wanted);
  sil_emlrt_raise(message.c_str(), nullptr);
}

void emlrtCheckBuiltInR2012b(emlrtConstCTX context, const emlrtMsgIdentifier* name,
                             const mxArray* array, const char* class_name, bool is_complex,
                             unsigned rank, const void* shape) {
  emlrtCheckVsBuiltInR2012b(context, name, array, class_name, is_complex, rank, shape, nullptr,
                            nullptr);
}

void emlrtImportArrayR2015b(emlrtConstCTX /*context*/, const mxArray* array, void* to,
                            int part_bytes, bool is_complex) {
  if (is_complex && !array->is_complex) {
    std::memset(to, 0, 2 * array->interleaved_bytes());
    sil_mex::copy_parts(to, 2, array->data, 1, array->count(), part_bytes);
  } else {
    std::memcpy(to, sil_mex::interleaved(*array), array->interleaved_bytes());
  }
}

void emlrtExportNumericArrayR2013b(emlrtConstCTX /*context*/, const mxArray* array,
                                   const void* from, int /*part_bytes*/) {
  const mxArray* filled = sil_mex::array_from_interleaved(*array, from);
  const_cast<mxArray*>(array)->data = filled->data;
  const_cast<mxArray*>(array)->imaginary = filled->imaginary;
}

void emlrtReturnArrays(int count, mxArray** to, const mxArray* const* from) {
  for (int i = 0; i < count; ++i) to[i] = const_cast<mxArray*>(from[i]);
}

const mxArray* emlrtCallMATLABR2012b(emlrtConstCTX /*context*/, int output_count,
                                     const mxArray** outputs, int input_count,
                                     const mxArray** inputs, const char* function,
                                     bool /*is_temporary*/, const emlrtMCInfo* place) {
  const bool has_text = input_count > 0 && inputs[0] != nullptr && mxIsChar(inputs[0]);
  std::string name = function;
  if (name == "feval" && has_text) name = mxArrayToString(inputs[0]);
  if (name == "error") sil_mex::raise_at(place, has_text ? mxArrayToString(inputs[0]) : "error");
  // A message stays as its identifier.
  if ((name == "message" || name == "getString") && output_count == 1 && input_count > 0)
    return outputs[0] = inputs[0];
  if (output_count > 0 || (name != "warning" && name != "disp" && name != "drawnow"))
    sil_mex::end_call({sil_mex::kUnsupported, "it needs MATLAB to run " + name});
  return nullptr;
}

}  // extern "C"
