#pragma once

// What an inspection asks a disposable process, since a broken driver or library may crash or hang.
// Each prints its answer and returns 0, or prints what is wrong and returns 1.
namespace sil::cuda {

// A name, a tab and a value on each line. The first is the newest CUDA that the driver supports.
int print_properties();

// `function` is the library's own way to tell it, such as cublasGetProperty.
int print_library_version(const char* file, const char* function);

}  // namespace sil::cuda
