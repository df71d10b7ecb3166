// For a generated MEX gateway. It suits both of MATLAB's ways to hold complex numbers, and Octave.
#pragma once

#include <mex.h>
#include <stdint.h>
#include <string.h>

namespace ml_mex {

// Memory comes from MATLAB alone, since its errors don't return.
struct Form {
  const char* name;
  mxClassID id;
  const char* class_name;
  size_t part_bytes;
  bool is_complex;
};

inline void expect_counts(int inputs, int wanted_inputs, int outputs, int most_outputs) {
  if (inputs != wanted_inputs || outputs > most_outputs)
    mexErrMsgIdAndTxt("silpil:count", "takes %d inputs, and has %d outputs", wanted_inputs,
                      most_outputs);
}

inline const mxArray* field(const mxArray* whole, const char* name) {
  const mxArray* found =
      mxIsStruct(whole) && mxGetNumberOfElements(whole) == 1 ? mxGetField(whole, 0, name) : nullptr;
  if (found == nullptr)
    mexErrMsgIdAndTxt("silpil:field", "needs a scalar struct with the field %s", name);
  return found;
}

// A size that is no variable.
struct Fixed {
  int64_t size;
  operator int64_t*() { return &size; }  // NOLINT(google-explicit-constructor)
};

// A size that is still -1 is taken from the array.
inline void expect_size(const mxArray* array, const char* name, mwSize dimension, int64_t& size) {
  const int64_t given =
      dimension < mxGetNumberOfDimensions(array) ? int64_t(mxGetDimensions(array)[dimension]) : 1;
  if (size >= 0 && given != size) {
    mexErrMsgIdAndTxt("silpil:size", "size(%s, %d) must be %lld, not %lld", name,
                      int(dimension) + 1, static_cast<long long>(size),
                      static_cast<long long>(given));
  }
  size = given;
}

inline void copy_parts(void* to, size_t to_step, const void* from, size_t from_step, size_t count,
                       size_t bytes) {
  for (size_t i = 0; i < count; ++i)
    memcpy(static_cast<char*>(to) + i * to_step * bytes,
           static_cast<const char*>(from) + i * from_step * bytes, bytes);
}

// Its numbers, with the parts of complex ones in turn.
inline const void* input(const mxArray* array, const Form& form, int64_t* rows, int64_t* columns,
                         int64_t* pages) {
  if (mxGetClassID(array) != form.id || mxIsSparse(array) ||
      (mxIsComplex(array) && !form.is_complex) || mxGetNumberOfDimensions(array) > 3) {
    mexErrMsgIdAndTxt("silpil:class", "%s must be a full %s%s array of at most three dimensions",
                      form.name, form.is_complex ? "" : "real ", form.class_name);
  }
  int64_t* const sizes[3] = {rows, columns, pages};
  for (mwSize d = 0; d < 3; ++d) expect_size(array, form.name, d, *sizes[d]);
  if (!form.is_complex) return mxGetData(array);
  const size_t count = mxGetNumberOfElements(array);
  char* both = static_cast<char*>(mxCalloc(2 * count + 1, form.part_bytes));
#if MX_HAS_INTERLEAVED_COMPLEX
  if (mxIsComplex(array)) return mxGetData(array);
#else
  if (mxIsComplex(array))
    copy_parts(both + form.part_bytes, 2, mxGetImagData(array), 1, count, form.part_bytes);
#endif
  copy_parts(both, 2, mxGetData(array), 1, count, form.part_bytes);
  return both;
}

struct Output {
  Form form;
  mxArray* array;
  char* both;
};

// The allocator for the generated function. `context` is the outputs.
inline void* allocate(void* context, int number, const int64_t* shape) {
  Output& output = static_cast<Output*>(context)[number];
  const mwSize sizes[3] = {mwSize(shape[0]), mwSize(shape[1]), mwSize(shape[2])};
  const Form& form = output.form;
  output.array =
      form.id == mxLOGICAL_CLASS
          ? mxCreateLogicalArray(3, sizes)
          : mxCreateNumericArray(3, sizes, form.id, form.is_complex ? mxCOMPLEX : mxREAL);
#if !MX_HAS_INTERLEAVED_COMPLEX
  if (form.is_complex)
    return output.both = static_cast<char*>(
               mxCalloc(2 * mxGetNumberOfElements(output.array) + 1, form.part_bytes));
#endif
  return mxGetData(output.array);
}

inline void deliver(const Output* outputs, int count, mxArray** results) {
  for (int i = 0; i < (count > 0 ? count : 1); ++i) {
    const Output& output = outputs[i];
#if !MX_HAS_INTERLEAVED_COMPLEX
    if (output.both != nullptr) {
      const size_t elements = mxGetNumberOfElements(output.array);
      const size_t bytes = output.form.part_bytes;
      copy_parts(mxGetData(output.array), 1, output.both, 2, elements, bytes);
      copy_parts(mxGetImagData(output.array), 1, output.both + bytes, 2, elements, bytes);
    }
#endif
    results[i] = output.array;
  }
}

}  // namespace ml_mex
