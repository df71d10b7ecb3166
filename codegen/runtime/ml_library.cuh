// Behind the functions of a generated C header.
#pragma once

#include "ml_call.cuh"

namespace ml {

using Allocator = void* (*)(void* context, int output, const int64_t* shape);

// The caller gives each output's memory when its size is known.
class AllocatingCall : public Call {
 public:
  AllocatingCall(Session& shared, const char* const* errors, Allocator allocate, void* context)
      : Call(shared, errors), allocate_(allocate), context_(context) {}

 private:
  void* place_for(int number, const Index* shape, size_t /*bytes*/) override {
    const int64_t sizes[3] = {shape[0], shape[1], shape[2]};
    return allocate_(context_, number, sizes);
  }

  Allocator allocate_;
  void* context_;
};

struct Destination {
  const char* name;
  void* start;
  Index shape[3];
};

// The caller gives each output's memory and size beforehand.
class SizedCall : public Call {
 public:
  SizedCall(Session& shared, const char* const* errors, const Destination* outputs)
      : Call(shared, errors), outputs_(outputs) {}

 private:
  static std::string text_of(const Index* shape) {
    return std::to_string(shape[0]) + "x" + std::to_string(shape[1]) +
           (shape[2] == 1 ? "" : "x" + std::to_string(shape[2]));
  }

  void* place_for(int number, const Index* shape, size_t bytes) override {
    const Destination& output = outputs_[number];
    const bool are_empty = bytes == 0 && std::count(output.shape, output.shape + 3, 0) > 0;
    if (are_empty || std::equal(shape, shape + 3, output.shape)) return output.start;
    throw Error{kWrongSize, std::string(output.name) + " is " + text_of(shape) + ", not " +
                                text_of(output.shape)};
  }

  const Destination* outputs_;
};

}  // namespace ml
