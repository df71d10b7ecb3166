// The functions of gpu/mxGPUArray.h. One unit of a build includes it. A failed CUDA call is left
// for the harness to find, as one in the user's code is.
#pragma once

#include <cuda_runtime.h>

#include "arrays.h"

namespace sil_mex {

inline mxGPUArray* make_gpu_array(const Form& form) {
  void* memory = nullptr;
  if (cudaMalloc(&memory, form.interleaved_bytes()) != cudaSuccess) {
    throw Error{kCrash, "ran out of device memory"};
  }
  auto* array = new mxGPUArray;
  static_cast<Form&>(*array) = form;
  array->memory.reset(memory, [](void* allocated) { cudaFree(allocated); });
  return array;
}

// Between the real (0) or imaginary (1) parts of a complex array and a real one.
inline void copy_part(const mxGPUArray& complex, int part, const mxGPUArray& real,
                      bool to_complex) {
  const size_t bytes = real.part_bytes();
  void* parts = static_cast<char*>(complex.memory.get()) + part * bytes;
  if (real.count() == 0) return;
  if (to_complex) {
    cudaMemcpy2D(parts, 2 * bytes, real.memory.get(), bytes, bytes, real.count(),
                 cudaMemcpyDeviceToDevice);
  } else {
    cudaMemcpy2D(real.memory.get(), bytes, parts, 2 * bytes, bytes, real.count(),
                 cudaMemcpyDeviceToDevice);
  }
}

inline mxGPUArray* part_of(const mxGPUArray* array, int part) {
  if (!array->is_complex && part == 0) return mxGPUCopyGPUArray(array);
  mxGPUArray* real = mxGPUCreateGPUArray(array->shape.size(), array->shape.data(), array->id,
                                         mxREAL, MX_GPU_INITIALIZE_VALUES);
  if (array->is_complex) copy_part(*array, part, *real, false);
  return real;
}

}  // namespace sil_mex

extern "C" {

int mxInitGPU() { return MX_GPU_SUCCESS; }
int mxIsGPUArray(const mxArray* array) { return array->on_device ? 1 : 0; }
int mxGPUIsValidGPUData(const mxArray* array) { return mxIsGPUArray(array); }

const mxGPUArray* mxGPUCreateFromMxArray(const mxArray* array) {
  return array->on_device ? new mxGPUArray(*array->on_device) : mxGPUCopyFromMxArray(array);
}

mxGPUArray* mxGPUCopyFromMxArray(const mxArray* array) {
  if (array->on_device) return mxGPUCopyGPUArray(array->on_device.get());
  mxGPUArray* copy = sil_mex::make_gpu_array(*array);
  cudaMemcpy(copy->memory.get(), sil_mex::interleaved(*array), array->interleaved_bytes(),
             cudaMemcpyHostToDevice);
  return copy;
}

mxGPUArray* mxGPUCopyGPUArray(const mxGPUArray* array) {
  mxGPUArray* copy = sil_mex::make_gpu_array(*array);
  cudaMemcpy(copy->memory.get(), array->memory.get(), array->interleaved_bytes(),
             cudaMemcpyDeviceToDevice);
  return copy;
}

mxGPUArray* mxGPUCreateGPUArray(mwSize rank, const mwSize* shape, mxClassID id, mxComplexity kind,
                                mxGPUInitialize contents) {
  mxGPUArray* array = sil_mex::make_gpu_array(sil_mex::make_form(rank, shape, id, kind));
  if (contents == MX_GPU_INITIALIZE_VALUES && array->count() > 0) {
    cudaMemset(array->memory.get(), 0, array->interleaved_bytes());
  }
  return array;
}

mxGPUArray* mxGPUCopyReal(const mxGPUArray* array) { return sil_mex::part_of(array, 0); }
mxGPUArray* mxGPUCopyImag(const mxGPUArray* array) { return sil_mex::part_of(array, 1); }

mxGPUArray* mxGPUCreateComplexGPUArray(const mxGPUArray* real, const mxGPUArray* imaginary) {
  mxGPUArray* array = mxGPUCreateGPUArray(real->shape.size(), real->shape.data(), real->id,
                                          mxCOMPLEX, MX_GPU_DO_NOT_INITIALIZE);
  sil_mex::copy_part(*array, 0, *real, true);
  sil_mex::copy_part(*array, 1, *imaginary, true);
  return array;
}

mxArray* mxGPUCreateMxArrayOnGPU(const mxGPUArray* array) {
  const mwSize one[] = {1, 1};
  mxArray* handle = sil_mex::make_array(sil_mex::make_form(2, one, mxOBJECT_CLASS, mxREAL));
  handle->on_device = std::make_shared<mxGPUArray>(*array);
  return handle;
}

mxArray* mxGPUCreateMxArrayOnCPU(const mxGPUArray* array) {
  std::vector<char> numbers(array->interleaved_bytes() + 1);
  cudaMemcpy(numbers.data(), array->memory.get(), array->interleaved_bytes(),
             cudaMemcpyDeviceToHost);
  return sil_mex::array_from_interleaved(*array, numbers.data());
}

void mxGPUDestroyGPUArray(const mxGPUArray* array) { delete array; }

mxClassID mxGPUGetClassID(const mxGPUArray* array) { return array->id; }
mxComplexity mxGPUGetComplexity(const mxGPUArray* array) {
  return array->is_complex ? mxCOMPLEX : mxREAL;
}
mwSize mxGPUGetNumberOfDimensions(const mxGPUArray* array) { return array->shape.size(); }
mwSize mxGPUGetNumberOfElements(const mxGPUArray* array) { return array->count(); }

const mwSize* mxGPUGetDimensions(const mxGPUArray* array) {
  auto* shape = static_cast<mwSize*>(mxMalloc(array->shape.size() * sizeof(mwSize)));
  std::copy(array->shape.begin(), array->shape.end(), shape);
  return shape;
}

void mxGPUSetDimensions(mxGPUArray* array, const mwSize* shape, mwSize rank) {
  array->reshape(shape, rank);
}
void* mxGPUGetData(mxGPUArray* array) { return array->memory.get(); }
const void* mxGPUGetDataReadOnly(const mxGPUArray* array) { return array->memory.get(); }
int mxGPUIsSame(const mxGPUArray* first, const mxGPUArray* second) {
  return first->memory == second->memory ? 1 : 0;
}
int mxGPUIsSparse(const mxGPUArray* /*array*/) { return 0; }

}  // extern "C"
