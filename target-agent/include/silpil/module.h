// What a build exports to the worker. It is compiled with the user's code, so it suits C++14 and
// CUDA 10.2, and includes nothing.
//
// Function N of a build is `sil_function_N`, an array of kVariants Functions. In a cubin it is
// `sil_signature_N`, a Signature, and `sil_kernel_N`, which points to the kernel.
//
// A variable is exported as a function without parameters. It returns the variable's address, and
// `parameters[0].bytes` is its size.
#pragma once

namespace sil_module {

constexpr unsigned kMaxParameters = 128;
constexpr unsigned kVariants = 4;

// The fields of the protocol's Parameter.
struct Parameter {
  unsigned char passing;
  unsigned char kind;
  unsigned char scalar;
  unsigned char lanes;
  unsigned bytes;
  unsigned record;
};

struct Signature {
  unsigned count;
  Parameter result;
  Parameter parameters[kMaxParameters];
};

// An argument, for functions that are told more than an address. The numbers are those of the
// protocol's Argument.
struct Array {
  void* data;
  const char* name;
  unsigned char role;
  unsigned char scalar;
  unsigned char lanes;
  bool on_device;
  int rank;
  const unsigned long* shape;
};

// The worker's side of one call.
struct Context {
  unsigned count;
  const Array* arguments;
  // The function has left an output at `data`, which may be where it was given, with this shape.
  void (*deliver)(Context* context, unsigned argument, const void* data, int rank,
                  const unsigned long* shape);
  // `kind` is the protocol's Fault.Kind. `argument` is `count` if none is concerned.
  void (*complain)(Context* context, int kind, unsigned argument, const char* message);
};

struct Function {
  // Null if the function has no such variant. Each of `arguments` points to a parameter's value,
  // as for cudaLaunchKernel. `result` has room for what is returned, if that is a number or a
  // record. For a kernel on the CPU target this is one thread's work.
  void (*call)(void** arguments, void* result, Context* context);
  Signature signature;
  // The build's own free(), for memory that the function hands over. It may be null.
  void (*release)(void* memory) = nullptr;
};

}  // namespace sil_module
