// Stands in for GPU Coder's header of this name: texts for a library's status. Generated code
// prints the number beside them.
#pragma once

#define SIL_TEXTS_OF(library)                                                                \
  inline void library##GetErrorName(int /*status*/, const char** text) { *text = #library; } \
  inline void library##GetErrorString(int /*status*/, const char** text) {                   \
    *text = "the call failed";                                                               \
  }

SIL_TEXTS_OF(cublas)
SIL_TEXTS_OF(cufft)
SIL_TEXTS_OF(cusolver)

#undef SIL_TEXTS_OF
