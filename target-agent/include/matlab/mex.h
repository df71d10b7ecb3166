// Stands in for MATLAB's header of this name. silpil/mex/runtime.h has the definitions.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "matrix.h"

#ifndef MATLAB_MEX_FILE
#define MATLAB_MEX_FILE
#endif

#ifdef __cplusplus
#define MEXFUNCTION_LINKAGE extern "C"
#else
#define MEXFUNCTION_LINKAGE
#endif

#ifdef __cplusplus
extern "C" {
#endif

void mexFunction(int output_count, mxArray* outputs[], int input_count, const mxArray* inputs[]);

// These end the call, and fail the test.
__attribute__((noreturn)) void mexErrMsgTxt(const char* message);
__attribute__((noreturn)) void mexErrMsgIdAndTxt(const char* id, const char* format, ...);

void mexWarnMsgTxt(const char* message);
void mexWarnMsgIdAndTxt(const char* id, const char* format, ...);
int mexPrintf(const char* format, ...);
const char* mexFunctionName(void);

void mexMakeArrayPersistent(mxArray* array);
void mexMakeMemoryPersistent(void* memory);
// The function stays loaded to the end, so the handler is never called.
int mexAtExit(void (*handler)(void));
void mexLock(void);
void mexUnlock(void);
bool mexIsLocked(void);

// There is no MATLAB: anything but "drawnow" makes the test `unsupported`.
int mexEvalString(const char* command);
int mexCallMATLAB(int output_count, mxArray* outputs[], int input_count, mxArray* inputs[],
                  const char* function);

#ifdef __cplusplus
}
#endif
