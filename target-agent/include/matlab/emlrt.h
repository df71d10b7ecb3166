// Stands in for MATLAB's header of this name: the runtime of a MEX folder from its generators.
// silpil/mex/emlrt_api.h has the definitions.
//
// The arguments of many calls differ between releases, so those that we ignore go to macros.
#pragma once

// NOLINTBEGIN(modernize-use-using): C includes it too.
#include <setjmp.h>
#include <stdlib.h>

#include "mex.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void* emlrtCTX;
typedef const void* emlrtConstCTX;
typedef void (*EmlrtLockeeFunction)(emlrtConstCTX, void*);

// Generated code fills these by position. Most say where in a .m file something happens.
typedef struct {
  int line;
  const char *function, *file;
} emlrtRSInfo;
typedef struct {
  int line, column;
  const char *function, *file;
} emlrtRTEInfo;
typedef emlrtRTEInfo emlrtMCInfo;
typedef struct {
  int axis, line, column;
  const char *function, *file;
} emlrtECInfo;
typedef struct {
  int line, column;
  const char *function, *file;
  int kind;
} emlrtDCInfo;
typedef struct {
  int first, last, line, column;
  const char *array, *function, *file;
  int kind;
} emlrtBCInfo;
typedef struct emlrtContext {
  bool is_first_call, is_initialized;
  unsigned version;
  void* on_error;
  const char* name;
  void* calls;
  bool is_debugged;
  unsigned signature[4];
  void* signature_memory;
} emlrtContext;

// Generated code names the fields of these.
typedef struct emlrtStack {
  emlrtRSInfo* site;
  emlrtCTX tls;
  const struct emlrtStack* prev;
} emlrtStack;
typedef struct emlrtMsgIdentifier {
  const char* fIdentifier;
  const struct emlrtMsgIdentifier* fParent;
  bool bParentIsCell;
} emlrtMsgIdentifier;

// There is no session, licence, profiler or Ctrl-C to look after.
#define emlrtBreakCheckR2012b(...) ((void)0)
#define emlrtCleanupOnException(...) ((void)0)
#define emlrtClearAllocCountR2012b(...) ((void)0)
#define emlrtCreateRootTLS(...) ((void)0)
#define emlrtCreateRootTLSR2021a(...) ((void)0)
#define emlrtCreateRootTLSR2022a(...) ((void)0)
#define emlrtDestroyRootTLS(...) ((void)0)
#define emlrtEnterRtStackR2012b(...) ((void)0)
#define emlrtExitTimeCleanup(...) ((void)0)
#define emlrtInitGPU(...) ((void)0)
#define emlrtLeaveRtStackR2012b(...) ((void)0)
#define emlrtLicenseCheckR2012b(...) ((void)0)
#define emlrtLicenseCheckR2022a(...) ((void)0)
#define emlrtLoadLibrary(...) ((void)0)
#define emlrtLoadMATLABLibrary(...) ((void)0)
#define emlrtSetIsInDestructor(...) ((void)0)
#define emlrtGetBreakCheckFlagAddressR2012b() ""
#define emlrtGetBreakCheckFlagAddressR2022b(...) ""

// An error ends the test, so nothing is unwound for it.
#define emlrtHeapReferenceStackEnterFcnR2012b(...) ((void)0)
#define emlrtHeapReferenceStackLeaveFcnR2012b(...) ((void)0)
#define emlrtPushHeapReferenceStackEmxArray(...) ((void)0)
#define emlrtPushHeapReferenceStackR2012b(...) ((void)0)
#define emlrtPushHeapReferenceStackR2021a(...) ((void)0)
#define emlrtRemoveHeapReference(...) ((void)0)
#define emlrtPushRtStackR2012b(...) ((void)0)
#define emlrtPopRtStackR2012b(...) ((void)0)
#define emlrtPushJmpBuf(...) ((void)0)
#define emlrtPopJmpBuf(...) ((void)0)
#define emlrtSetJmpBuf(...) ((void)0)
#define emlrtReportParallelRunTimeError(...) ((void)0)

// For parfor.
#define emlrtEnterParallelRegion(...) ((void)0)
#define emlrtExitParallelRegion(...) ((void)0)
#define emlrtAllocTLS(...) ((emlrtCTX)0)
#define emlrtCallLockeeFunction(function, context, data) (function)(context, data)
int emlrtAllocRegionTLSs(emlrtConstCTX context, bool is_nested, int most_threads, int processors);

// Whether persistent variables are to be set up: in each `init`, or in mexFunction's first call.
bool emlrtFirstTimeR2012b(emlrtConstCTX context);

#define emlrtMallocMex malloc
#define emlrtCallocMex calloc
#define emlrtFreeMex free
#define emlrtMallocEmxArray malloc
#define emlrtFreeEmxArray free
#define emlrtMxMalloc mxMalloc
#define emlrtMxCalloc mxCalloc
#define emlrtMxFree mxFree

// The checks that MATLAB's interpreter would make. One that fails ends the call.
__attribute__((noreturn)) void sil_emlrt_raise(const char* what, const emlrtRTEInfo* place);
#define emlrtErrMsgIdAndTxt(context, id, ...) sil_emlrt_raise(id, NULL)
#define emlrtErrorWithMessageIdR2012b(context, place, id, ...) sil_emlrt_raise(id, place)
#define emlrtErrorWithMessageIdR2018a(context, place, id, ...) sil_emlrt_raise(id, place)
#define emlrtHeapAllocationErrorR2012b(place, context) sil_emlrt_raise("out of memory", place)
#define emlrtDivisionByZeroErrorR2012b(place, context) sil_emlrt_raise("division by zero", place)
#define emlrtIntegerOverflowErrorR2012b(place, context) sil_emlrt_raise("integer overflow", place)
#define emlrtThinCUDAError(code, name, ...) sil_emlrt_raise(name, NULL)
#define emlrtCUDAError(code, name, ...) sil_emlrt_raise(name, NULL)
int emlrtDynamicBoundsCheckR2012b(int index, int first, int last, const emlrtBCInfo* place,
                                  emlrtConstCTX context);
double emlrtIntegerCheckR2012b(double value, const emlrtDCInfo* place, emlrtConstCTX context);
double emlrtNonNegativeCheckR2012b(double value, const emlrtDCInfo* place, emlrtConstCTX context);
size_t emlrtSizeMulR2012b(size_t a, size_t b, const emlrtRTEInfo* place, emlrtConstCTX context);
void emlrtSizeEqCheck1DR2012b(int a, int b, const emlrtECInfo* place, emlrtConstCTX context);
#define emlrtSubAssignSizeCheck1dR2017a emlrtSizeEqCheck1DR2012b
void emlrtSizeEqCheckNDR2012b(const void* a, const void* b, const emlrtECInfo* place,
                              emlrtConstCTX context);
#define emlrtSizeEqCheckNDErrorR2021b emlrtSizeEqCheckNDR2012b
void emlrtDimSizeImpxCheckR2021b(int a, int b, const emlrtECInfo* place, emlrtConstCTX context);
void emlrtSubAssignSizeCheckR2012b(const void* a, int rank_of_a, const void* b, int rank_of_b,
                                   const emlrtECInfo* place, emlrtConstCTX context);
void emlrtForLoopVectorCheckR2012b(double first, double step, double last, mxClassID id, int count,
                                   const emlrtRTEInfo* place, emlrtConstCTX context);
#define emlrtForLoopVectorCheckR2021a emlrtForLoopVectorCheckR2012b

// Arrays, as interface/ passes them in and out. All of them end with the call.
#define emlrtAlias(array) (array)
#define emlrtAliasP(array) (array)
#define emlrtAssign(to, array) ((void)(*(to) = (array)))
#define emlrtAssignP emlrtAssign
#define emlrtDestroyArray(array) ((void)(*(array) = NULL))
#define emlrtDestroyArrays(...) ((void)0)
#define emlrtProtectR2012b(array, ...) mxDuplicateArray(array)
#define emlrtMxGetData mxGetData
#define emlrtMxGetPr mxGetPr
#define emlrtMxGetLogicals mxGetLogicals
#define emlrtCreateDoubleScalar mxCreateDoubleScalar
#define emlrtCreateLogicalScalar mxCreateLogicalScalar
#define emlrtCreateString mxCreateString
#define emlrtCreateNumericMatrix mxCreateNumericMatrix
#define emlrtCreateLogicalArray(rank, shape) \
  emlrtCreateNumericArray(rank, shape, mxLOGICAL_CLASS, mxREAL)
#define emlrtCreateCharArray(rank, shape) emlrtCreateNumericArray(rank, shape, mxCHAR_CLASS, mxREAL)
#define emlrtGetFieldR2013a(context, array, index, name) sil_emlrt_field(array, index, name)
#define emlrtGetFieldR2017b(context, array, index, number, name) sil_emlrt_field(array, index, name)
// A struct's fields are looked for when they are read.
#define emlrtCheckStructR2012b(...) ((void)0)
const mxArray* sil_emlrt_field(const mxArray* array, int index, const char* name);
mxArray* emlrtCreateNumericArray(int rank, const void* shape, mxClassID id, mxComplexity kind);
void emlrtInitCharArrayR2013a(emlrtConstCTX context, int count, const mxArray* array,
                              const char* text);
void emlrtMxSetData(mxArray* array, void* data);
void emlrtSetDimensions(mxArray* array, const int* shape, int rank);
void emlrtCheckBuiltInR2012b(emlrtConstCTX context, const emlrtMsgIdentifier* name,
                             const mxArray* array, const char* class_name, bool is_complex,
                             unsigned rank, const void* shape);
void emlrtCheckVsBuiltInR2012b(emlrtConstCTX context, const emlrtMsgIdentifier* name,
                               const mxArray* array, const char* class_name, bool is_complex,
                               unsigned rank, const void* bounds, const bool* may_vary, int* shape);
void emlrtImportArrayR2015b(emlrtConstCTX context, const mxArray* array, void* to, int part_bytes,
                            bool is_complex);
void emlrtExportNumericArrayR2013b(emlrtConstCTX context, const mxArray* array, const void* from,
                                   int part_bytes);
void emlrtReturnArrays(int count, mxArray** to, const mxArray* const* from);

// There is no MATLAB: only the functions that raise an error or show something can be called.
const mxArray* emlrtCallMATLABR2012b(emlrtConstCTX context, int output_count,
                                     const mxArray** outputs, int input_count,
                                     const mxArray** inputs, const char* function,
                                     bool is_temporary, const emlrtMCInfo* place);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using)
