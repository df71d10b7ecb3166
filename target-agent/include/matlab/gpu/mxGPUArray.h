// Stands in for MATLAB's header of this name. Complex numbers are always interleaved on the device.
#pragma once

// NOLINTBEGIN(modernize-use-using): C includes it too.
#include "../matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mxGPUArray_tag mxGPUArray;
typedef enum { MX_GPU_DO_NOT_INITIALIZE, MX_GPU_INITIALIZE_VALUES } mxGPUInitialize;
enum { MX_GPU_SUCCESS, MX_GPU_FAILURE };

int mxInitGPU(void);
int mxIsGPUArray(const mxArray* array);
int mxGPUIsValidGPUData(const mxArray* array);

const mxGPUArray* mxGPUCreateFromMxArray(const mxArray* array);
mxGPUArray* mxGPUCopyFromMxArray(const mxArray* array);
mxGPUArray* mxGPUCopyGPUArray(const mxGPUArray* array);
mxGPUArray* mxGPUCreateGPUArray(mwSize rank, const mwSize* shape, mxClassID id, mxComplexity kind,
                                mxGPUInitialize contents);
mxGPUArray* mxGPUCopyReal(const mxGPUArray* array);
mxGPUArray* mxGPUCopyImag(const mxGPUArray* array);
mxGPUArray* mxGPUCreateComplexGPUArray(const mxGPUArray* real, const mxGPUArray* imaginary);
mxArray* mxGPUCreateMxArrayOnGPU(const mxGPUArray* array);
mxArray* mxGPUCreateMxArrayOnCPU(const mxGPUArray* array);
void mxGPUDestroyGPUArray(const mxGPUArray* array);

mxClassID mxGPUGetClassID(const mxGPUArray* array);
mxComplexity mxGPUGetComplexity(const mxGPUArray* array);
mwSize mxGPUGetNumberOfDimensions(const mxGPUArray* array);
mwSize mxGPUGetNumberOfElements(const mxGPUArray* array);
// The caller frees it with mxFree.
const mwSize* mxGPUGetDimensions(const mxGPUArray* array);
void mxGPUSetDimensions(mxGPUArray* array, const mwSize* shape, mwSize rank);
void* mxGPUGetData(mxGPUArray* array);
const void* mxGPUGetDataReadOnly(const mxGPUArray* array);
int mxGPUIsSame(const mxGPUArray* first, const mxGPUArray* second);
int mxGPUIsSparse(const mxGPUArray* array);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using)
