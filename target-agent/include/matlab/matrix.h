// Stands in for MATLAB's header of this name: the C matrix API for numeric, logical, character and
// struct arrays. Complex numbers are interleaved unless MX_HAS_INTERLEAVED_COMPLEX is defined as 0.
#pragma once

// NOLINTBEGIN(modernize-use-using,bugprone-macro-parentheses): C includes it too.
#include <stddef.h>
#include <stdint.h>

#include "tmwtypes.h"

#ifndef MX_HAS_INTERLEAVED_COMPLEX
#define MX_HAS_INTERLEAVED_COMPLEX 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mxArray_tag mxArray;
typedef bool mxLogical;
typedef uint16_t mxChar;
typedef enum { mxREAL, mxCOMPLEX } mxComplexity;
typedef enum {
  mxUNKNOWN_CLASS,
  mxCELL_CLASS,
  mxSTRUCT_CLASS,
  mxLOGICAL_CLASS,
  mxCHAR_CLASS,
  mxVOID_CLASS,
  mxDOUBLE_CLASS,
  mxSINGLE_CLASS,
  mxINT8_CLASS,
  mxUINT8_CLASS,
  mxINT16_CLASS,
  mxUINT16_CLASS,
  mxINT32_CLASS,
  mxUINT32_CLASS,
  mxINT64_CLASS,
  mxUINT64_CLASS,
  mxFUNCTION_CLASS,
  mxOPAQUE_CLASS,
  mxOBJECT_CLASS
} mxClassID;

// The name in functions, the C type and the class.
#define SIL_MX_NUMBERS(X)             \
  X(Double, double, mxDOUBLE_CLASS)   \
  X(Single, float, mxSINGLE_CLASS)    \
  X(Int8, int8_T, mxINT8_CLASS)       \
  X(Uint8, uint8_T, mxUINT8_CLASS)    \
  X(Int16, int16_T, mxINT16_CLASS)    \
  X(Uint16, uint16_T, mxUINT16_CLASS) \
  X(Int32, int32_T, mxINT32_CLASS)    \
  X(Uint32, uint32_T, mxUINT32_CLASS) \
  X(Int64, int64_T, mxINT64_CLASS)    \
  X(Uint64, uint64_T, mxUINT64_CLASS)

#define SIL_MX_DECLARE(Name, Type, id)                          \
  typedef Type mx##Name;                                        \
  typedef struct {                                              \
    Type real, imag;                                            \
  } mxComplex##Name;                                            \
  bool mxIs##Name(const mxArray* array);                        \
  mx##Name* mxGet##Name##s(const mxArray* array);               \
  int mxSet##Name##s(mxArray* array, mx##Name* data);           \
  mxComplex##Name* mxGetComplex##Name##s(const mxArray* array); \
  int mxSetComplex##Name##s(mxArray* array, mxComplex##Name* data);
SIL_MX_NUMBERS(SIL_MX_DECLARE)
#undef SIL_MX_DECLARE

void* mxMalloc(size_t bytes);
void* mxCalloc(size_t count, size_t bytes);
void* mxRealloc(void* memory, size_t bytes);
void mxFree(void* memory);

mxArray* mxCreateNumericArray(mwSize rank, const mwSize* shape, mxClassID id, mxComplexity kind);
mxArray* mxCreateUninitNumericArray(size_t rank, const size_t* shape, mxClassID id,
                                    mxComplexity kind);
mxArray* mxCreateNumericMatrix(mwSize rows, mwSize columns, mxClassID id, mxComplexity kind);
mxArray* mxCreateUninitNumericMatrix(size_t rows, size_t columns, mxClassID id, mxComplexity kind);
mxArray* mxCreateDoubleMatrix(mwSize rows, mwSize columns, mxComplexity kind);
mxArray* mxCreateDoubleScalar(double value);
mxArray* mxCreateLogicalArray(mwSize rank, const mwSize* shape);
mxArray* mxCreateLogicalMatrix(mwSize rows, mwSize columns);
mxArray* mxCreateLogicalScalar(bool value);
mxArray* mxCreateString(const char* text);
mxArray* mxCreateStructMatrix(mwSize rows, mwSize columns, int fields, const char** names);
mxArray* mxDuplicateArray(const mxArray* array);
void mxDestroyArray(mxArray* array);

mxClassID mxGetClassID(const mxArray* array);
const char* mxGetClassName(const mxArray* array);
bool mxIsClass(const mxArray* array, const char* name);
bool mxIsNumeric(const mxArray* array);
bool mxIsLogical(const mxArray* array);
bool mxIsLogicalScalar(const mxArray* array);
bool mxIsLogicalScalarTrue(const mxArray* array);
bool mxIsChar(const mxArray* array);
bool mxIsStruct(const mxArray* array);
bool mxIsCell(const mxArray* array);
bool mxIsSparse(const mxArray* array);
bool mxIsComplex(const mxArray* array);
bool mxIsEmpty(const mxArray* array);
bool mxIsScalar(const mxArray* array);

mwSize mxGetNumberOfDimensions(const mxArray* array);
const mwSize* mxGetDimensions(const mxArray* array);
size_t mxGetNumberOfElements(const mxArray* array);
size_t mxGetElementSize(const mxArray* array);
size_t mxGetM(const mxArray* array);
size_t mxGetN(const mxArray* array);
int mxSetDimensions(mxArray* array, const mwSize* shape, mwSize rank);
void mxSetM(mxArray* array, mwSize rows);
void mxSetN(mxArray* array, mwSize columns);
mwIndex mxCalcSingleSubscript(const mxArray* array, mwSize count, const mwIndex* subscripts);

void* mxGetData(const mxArray* array);
void mxSetData(mxArray* array, void* data);
double* mxGetPr(const mxArray* array);
void mxSetPr(mxArray* array, double* data);
#if !MX_HAS_INTERLEAVED_COMPLEX
void* mxGetImagData(const mxArray* array);
void mxSetImagData(mxArray* array, void* data);
double* mxGetPi(const mxArray* array);
void mxSetPi(mxArray* array, double* data);
#endif
mxLogical* mxGetLogicals(const mxArray* array);
mxChar* mxGetChars(const mxArray* array);
double mxGetScalar(const mxArray* array);
int mxGetString(const mxArray* array, char* text, mwSize room);
char* mxArrayToString(const mxArray* array);

int mxGetNumberOfFields(const mxArray* array);
int mxGetFieldNumber(const mxArray* array, const char* name);
const char* mxGetFieldNameByNumber(const mxArray* array, int field);
mxArray* mxGetFieldByNumber(const mxArray* array, mwIndex index, int field);
mxArray* mxGetField(const mxArray* array, mwIndex index, const char* name);
void mxSetFieldByNumber(mxArray* array, mwIndex index, int field, mxArray* value);
void mxSetField(mxArray* array, mwIndex index, const char* name, mxArray* value);

#ifdef __cplusplus
}
#endif

#define mxGetEps() DBL_EPSILON
#define mxGetInf() __builtin_inf()
#define mxGetNaN() __builtin_nan("")
#define mxIsFinite(value) (__builtin_isfinite((double)(value)) != 0)
#define mxIsInf(value) (__builtin_isinf((double)(value)) != 0)
#define mxIsNaN(value) (__builtin_isnan((double)(value)) != 0)
// As in MATLAB's optimised builds.
#define mxAssert(condition, message) ((void)0)
#define mxAssertS(condition, message) ((void)0)
// NOLINTEND(modernize-use-using,bugprone-macro-parentheses)
