// What a build exports to the worker. It is compiled with the user's code, so it suits C++14 and
// CUDA 10.2, and includes nothing.
//
// Function N of a build is `sil_function_N`, an array of kVariants Functions. In a cubin it is
// `sil_signature_N`, a Signature, and `sil_kernel_N`, which points to the kernel.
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
};

struct Signature {
  unsigned count;
  Parameter result;
  Parameter parameters[kMaxParameters];
};

struct Function {
  // Null if the function has no such variant. Each of `arguments` points to a parameter's value,
  // as for cudaLaunchKernel. `result` has room for 64 bytes, and gets a returned number.
  // For a kernel on the CPU target this is one thread's work.
  void (*call)(void** arguments, void* result);
  Signature signature;
};

}  // namespace sil_module
