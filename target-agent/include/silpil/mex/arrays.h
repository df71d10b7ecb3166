// What lies behind mxArray and mxGPUArray, and who owns it. It suits C++14.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../../matlab/gpu/mxGPUArray.h"
#include "../../matlab/mex.h"
#include "../module.h"

namespace sil_mex {

// The numbers are those of the protocol's Fault.Kind.
enum Problem { kOutOfBounds = 1, kCrash = 7, kUnsupported = 11, kMismatch = 13 };

// Ends the call.
struct Error {
  Problem problem;
  std::string message;
};

struct Form {
  mxClassID id = mxDOUBLE_CLASS;
  bool is_complex = false;
  std::vector<mwSize> shape;

  // As in MATLAB, there are at least two dimensions, and no more end in 1.
  void reshape(const mwSize* lengths, mwSize rank) {
    shape = std::vector<mwSize>(lengths, lengths + rank);
    while (shape.size() > 2 && shape.back() == 1) shape.pop_back();
    shape.resize(std::max<size_t>(shape.size(), 2), rank == 0 ? 0 : 1);
  }

  size_t count() const {
    size_t product = 1;
    for (const mwSize length : shape) product *= length;
    return product;
  }

  // Of a real number, or of one part of a complex one.
  size_t part_bytes() const {
    static const size_t kBytes[] = {0, 8, 8, 1, 2, 0, 8, 4, 1, 1, 2, 2, 4, 4, 8, 8, 0, 0, 0};
    return kBytes[id];
  }

  size_t interleaved_bytes() const { return count() * part_bytes() * (is_complex ? 2 : 1); }
};

// Memory from mxMalloc, with a canary on each side. What is not persistent ends with the call.
class Heap {
 public:
  void* allocate(size_t bytes, int fill) {
    auto* block = static_cast<char*>(std::malloc(bytes + 2 * kCanaryBytes));
    if (block == nullptr) throw Error{kCrash, "ran out of memory"};
    std::memset(block, kCanary, kCanaryBytes);
    std::memset(block + kCanaryBytes, fill, bytes);
    std::memset(block + kCanaryBytes + bytes, kCanary, kCanaryBytes);
    blocks_[block + kCanaryBytes] = {bytes, false};
    return block + kCanaryBytes;
  }

  bool owns(const void* memory) const { return blocks_.count(memory) > 0; }
  size_t size_of(const void* memory) const { return blocks_.at(memory).bytes; }

  void keep(const void* memory) {
    if (owns(memory)) blocks_[memory].is_persistent = true;
  }

  // The harness's own arrays are left alone.
  void release(const void* memory) {
    if (!owns(memory)) return;
    check(memory);
    blocks_.erase(memory);
    std::free(static_cast<char*>(const_cast<void*>(memory)) - kCanaryBytes);
  }

  // Returns whether any canary was damaged during the call.
  bool end_call() {
    for (auto next = blocks_.begin(); next != blocks_.end();) {
      const auto block = *next++;
      check(block.first);
      if (!block.second.is_persistent) release(block.first);
    }
    const bool was_damaged = is_damaged_;
    is_damaged_ = false;
    return was_damaged;
  }

 private:
  static constexpr size_t kCanaryBytes = 256;
  static constexpr char kCanary = 0x5A;

  struct Block {
    size_t bytes;
    bool is_persistent;
  };

  void check(const void* memory) {
    const auto* start = static_cast<const char*>(memory);
    for (const char* canary : {start - kCanaryBytes, start + size_of(memory)}) {
      is_damaged_ |=
          std::any_of(canary, canary + kCanaryBytes, [](char c) { return c != kCanary; });
    }
  }

  std::map<const void*, Block> blocks_;
  bool is_damaged_ = false;
};

// As NaN, so that what was never set shows.
constexpr int kUnset = 0xFF;

}  // namespace sil_mex

struct mxGPUArray_tag : sil_mex::Form {
  std::shared_ptr<void> memory;
};

struct mxArray_tag : sil_mex::Form {
  void* data = nullptr;
  // Only where complex numbers are not interleaved.
  void* imaginary = nullptr;
  // Set in a gpuArray, whose own class is mxOBJECT_CLASS.
  std::shared_ptr<mxGPUArray> on_device;
  // Of a struct: the values of each element's fields, in turn.
  std::vector<std::string> field_names;
  std::vector<mxArray*> fields;
  bool is_persistent = false;
};

namespace sil_mex {

struct State {
  Heap heap;
  std::map<const mxArray*, std::unique_ptr<mxArray>> arrays;
  int locks = 0;
  bool is_in_mex_function = false;
  // Memory from malloc() that an array has taken over. It ends with the call.
  std::vector<void*> adopted;
};

// It is never destroyed: device memory can't be freed once the CUDA runtime has gone.
inline State& state() {
  static State& only = *new State;
  return only;
}

// One without contents.
inline mxArray* make_array(const Form& form) {
  auto array = std::make_unique<mxArray>();
  static_cast<Form&>(*array) = form;
  mxArray* made = array.get();
  state().arrays[made] = std::move(array);
  return made;
}

inline Form make_form(mwSize rank, const mwSize* shape, mxClassID id, mxComplexity kind) {
  Form form;
  form.id = id;
  form.is_complex = kind == mxCOMPLEX;
  form.reshape(shape, rank);
  return form;
}

inline bool is_split(const Form& form) { return form.is_complex && !MX_HAS_INTERLEAVED_COMPLEX; }

inline mxArray* make_filled_array(const Form& form, int fill) {
  mxArray* array = make_array(form);
  const size_t bytes = form.interleaved_bytes() / (is_split(form) ? 2 : 1);
  array->data = state().heap.allocate(bytes, fill);
  if (is_split(form)) array->imaginary = state().heap.allocate(bytes, fill);
  return array;
}

// Copies `count` parts of `bytes` each, with these many parts from one to the next.
inline void copy_parts(void* to, size_t to_step, const void* from, size_t from_step, size_t count,
                       size_t bytes) {
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(static_cast<char*>(to) + i * to_step * bytes,
                static_cast<const char*>(from) + i * from_step * bytes, bytes);
  }
}

inline mxArray* array_from_interleaved(const Form& form, const void* numbers) {
  mxArray* array = make_filled_array(form, 0);
  const size_t part = form.part_bytes();
  if (is_split(form)) {
    copy_parts(array->data, 1, numbers, 2, form.count(), part);
    copy_parts(array->imaginary, 1, static_cast<const char*>(numbers) + part, 2, form.count(),
               part);
  } else {
    std::memcpy(array->data, numbers, form.interleaved_bytes());
  }
  return array;
}

// The numbers of an array in host memory. They last to the end of the call.
inline const void* interleaved(const mxArray& array) {
  const Heap& heap = state().heap;
  const size_t needed = array.interleaved_bytes() / (is_split(array) ? 2 : 1);
  if (needed > 0 &&
      (array.data == nullptr || (heap.owns(array.data) && heap.size_of(array.data) < needed))) {
    throw Error{kOutOfBounds, "gave an mxArray dimensions that its data is too short for"};
  }
  if (!is_split(array)) return array.data;
  auto* numbers = static_cast<char*>(state().heap.allocate(array.interleaved_bytes(), 0));
  const size_t part = array.part_bytes();
  copy_parts(numbers, 2, array.data, 1, array.count(), part);
  copy_parts(numbers + part, 2, array.imaginary, 1, array.count(), part);
  return numbers;
}

}  // namespace sil_mex
