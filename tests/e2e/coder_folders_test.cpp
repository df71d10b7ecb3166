// Whole folders as MATLAB's generators write them, with the original as the reference.
#include "common/os/system.h"
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::chrono::minutes kLimit{2};

class CoderFolder : public OnEachTarget {
 protected:
  // Returns the suite that it writes.
  [[nodiscard]] std::string init(const std::string& folder) const {
    const os::Finished finished = os::run(command("sil", {"init", folder}), kLimit);
    EXPECT_EQ(finished.status.code, 0) << finished.output;
    return os::read_file(path("sil.toml"));
  }

  // y = x.' * gain, with x(at) in place of its first element.
  void write_mex_folder() const;
};

constexpr const char* kEmxOfReals = R"(#pragma once
#include "rtwtypes.h"
#include <stdlib.h>
typedef struct { double* data; int* size; int allocatedSize; int numDimensions; boolean_T canFreeData; } emxArray_real_T;
static void emxEnsureCapacity_real_T(emxArray_real_T* a) {
  const int count = a->size[0] * a->size[1];
  if (count <= a->allocatedSize) return;
  if (a->canFreeData) free(a->data);
  a->data = (double*)calloc(count, sizeof(double)); a->allocatedSize = count; a->canFreeData = true;
}
)";

TEST_P(CoderFolder, SizesThatFollowTheDataAreCompared) {
  SIL_NEEDS_OCTAVE();
  write("keep.m", "function y = keep(x)\ny = x(x > 0);\n");
  write("keep.cpp", R"(#define KEEP(name, wanted, more) \
  void name(const int x[6], int y_data[], int y_size[2]) { \
    int k = 0; \
    for (int i = 0; i < 6; ++i) if (wanted) y_data[k++] = x[i]; \
    more; \
    y_size[0] = 1; y_size[1] = k; \
  }
KEEP(keep, x[i] > 0 && x[i] != SKIPPED, for (int i = k; i < 6; ++i) y_data[i] = 0; k = k * KEPT + ADDED)
void sized(const int x[6], int y_data[], int y_size[2]) { keep(x, y_data, y_size); }
void plain(const int x[6], int y[6]) { for (int i = 0; i < 6; ++i) y[i] = x[i]; })");
  write("sil.toml", R"toml([defaults]
source = "keep.cpp"
entry = "sized"
args = ["in int x[1][6]", "out int y[1][6]"]
reference = "keep.m:keep"
inputs = { x = [[3, -1, 4, -1, 5, -9]] }
defines = { SKIPPED = 0, KEPT = 1, ADDED = 0 }
[tests]
right = {}
short = { defines = { SKIPPED = 5, KEPT = 1, ADDED = 0 } }
with_a_zero = { defines = { SKIPPED = 0, KEPT = 1, ADDED = 1 } }
whole = { defines = { SKIPPED = 0, KEPT = 1, ADDED = 3 } }
empty = { defines = { SKIPPED = 0, KEPT = 0, ADDED = 0 } }
none_wanted = { inputs = { x = [[-1, -2, -3, -4, -5, -6]] }, defines = { SKIPPED = 0, KEPT = 1, ADDED = 1 } }
untold = { entry = "plain" }
)toml");
  const auto expect_verdicts = [](const Ran& ran) {
    EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
    EXPECT_EQ(ran.message("short", "mismatch"), "y came back as [1][2], not [1][3]");
    EXPECT_EQ(ran.message("with_a_zero", "mismatch"), "y came back as [1][4], not [1][3]");
    EXPECT_EQ(ran.message("whole", "mismatch"), "y came back as [1][6], not [1][3]");
    EXPECT_EQ(ran.message("empty", "mismatch"), "y came back as [0][0], not [1][3]");
    EXPECT_EQ(ran.message("none_wanted", "mismatch"), "y came back as [1][1], not [0][0]");
    EXPECT_THAT(ran.message("untold", "reference-error"),
                HasSubstr("y that is [1][3], not [1][6]"));
  };
  expect_verdicts(sil());
  ASSERT_EQ(os::run(command("sil", {"record"}), kLimit).status.code, 0);
  environment_["SIL_OCTAVE"] = "/no/octave";
  expect_verdicts(sil({"--recordings", "recordings"}));
}

void CoderFolder::write_mex_folder() const {
  write("turn.m", "function y = turn(x, at)\ny = x.';\ny(1) = sqrt(abs(x(at)));\n");
  write("codegen/mex/turn/turn.h", R"(#include "rtwtypes.h"
#include "emlrt.h"
typedef struct { struct { real_T copy[6]; } f0; } turnStackData;
void turn(turnStackData* SD, const emlrtStack* sp, const real_T x[6], real_T at, real_T y[6]);
void turn_initialize(void);
void turn_terminate(void);)");
  write("codegen/mex/turn/turn.c", R"(#include "turn.h"
#include "_coder_turn_mex.h"
#include "blas.h"
#include "mwmathutil.h"
#include "omp.h"
static emlrtBCInfo emlrtBCI = {1, 6, 3, 17, "x", "turn", "turn.m", 0};
emlrtCTX emlrtRootTLSGlobal = NULL;
void turn_initialize(void) { mexFunctionCreateRootTLS(); emlrtFirstTimeR2012b(emlrtRootTLSGlobal); }
void turn_terminate(void) { emlrtDestroyRootTLS(&emlrtRootTLSGlobal); }
void turn(turnStackData* SD, const emlrtStack* sp, const real_T x[6], real_T at, real_T y[6]) {
  const ptrdiff_t six = 6, one = 1;
  int32_T i;
  dcopy(&six, x, &one, SD->f0.copy, &one);
#pragma omp parallel for num_threads(emlrtAllocRegionTLSs(sp->tls, omp_in_parallel(), omp_get_max_threads(), omp_get_num_procs()))
  for (i = 0; i < 6; i++) y[i / 2 + i % 2 * 3] = SD->f0.copy[i];
  i = emlrtDynamicBoundsCheckR2012b((int32_T)at, 1, 6, &emlrtBCI, sp);
  y[0] = muDoubleScalarSqrt(muDoubleScalarAbs(x[i - 1]));
})");
  write("codegen/mex/turn/c_mexapi_version.c", "int version = MX_TARGET_API_VER;");
  write("codegen/mex/turn/interface/_coder_turn_info.c", "#error It is not needed.");
  write("codegen/mex/turn/interface/_coder_turn_mex.h",
        "#include \"emlrt.h\"\nemlrtCTX mexFunctionCreateRootTLS(void);");
  write("codegen/mex/turn/interface/_coder_turn_mex.c", R"(#include "turn.h"
void turn_api(turnStackData* SD, const mxArray* const prhs[2], const mxArray** plhs);
emlrtCTX mexFunctionCreateRootTLS(void) { return NULL; }
void mexFunction(int32_T nlhs, mxArray* plhs[], int32_T nrhs, const mxArray* prhs[]) {
  turnStackData* SD = (turnStackData*)emlrtMxCalloc(1, sizeof(turnStackData));
  const mxArray* outputs;
  turn_initialize();
  if (nrhs != 2) emlrtErrMsgIdAndTxt(NULL, "EMLRT:runTime:WrongNumberOfInputs", 5);
  turn_api(SD, prhs, &outputs);
  emlrtReturnArrays(1, &plhs[0], &outputs);
  turn_terminate();
  emlrtMxFree(SD);
})");
  write("codegen/mex/turn/interface/_coder_turn_api.c", R"(#include "turn.h"
static real_T* b_emlrt_marshallIn(const mxArray* src, const emlrtMsgIdentifier* id) {
  static const int32_T dims[2] = {2, 3};
  emlrtCheckBuiltInR2012b(NULL, id, src, "double", false, 2U, dims);
  return (real_T*)emlrtMxGetData(src);
}
static real_T* emlrt_marshallIn(const mxArray* src, const char_T* name) {
  emlrtMsgIdentifier id = {name, NULL, false};
  return b_emlrt_marshallIn(emlrtAlias(src), &id);
}
static const mxArray* emlrt_marshallOut(const real_T u[6]) {
  static const int32_T iv[2] = {0, 0};
  static const int32_T iv1[2] = {3, 2};
  const mxArray* m = emlrtCreateNumericArray(2, iv, mxDOUBLE_CLASS, mxREAL);
  emlrtMxSetData((mxArray*)m, (void*)u);
  emlrtSetDimensions((mxArray*)m, iv1, 2);
  return m;
}
void turn_api(turnStackData* SD, const mxArray* const prhs[2], const mxArray** plhs) {
  emlrtStack st = {NULL, NULL, NULL};
  real_T* y = (real_T*)emlrtCallocMex(6, sizeof(real_T));
  real_T* x = emlrt_marshallIn(emlrtAlias(prhs[0]), "x");
  turn(SD, &st, x, *(real_T*)emlrtMxGetData(prhs[1]), y);
  *plhs = emlrt_marshallOut(y);
})");
}

TEST_P(CoderFolder, AMexFolderRunsAsItIsDraftedAndThroughItsGateway) {
  SIL_NEEDS_OCTAVE();
  write_mex_folder();
  const std::string suite = init("codegen/mex/turn");
  EXPECT_THAT(suite, AllOf(HasSubstr("\"in real_T x[2][3]\""), HasSubstr("\"out real_T y[3][2]\""),
                           Not(HasSubstr("SD"))));
  write("sil.toml", suite + R"toml([defaults]
source = "codegen/mex/turn"
args = ["in double x[2][3]", "double at", "out double y[3][2]"]
layout = "column-major"
params = { at = 2 }
[tests.gateway]
entry = "mexFunction"
reference = "turn.m:turn"
[tests.misshapen]
entry = "mexFunction"
args = ["in double x[3][2]", "double at", "out double y[2][3]"]
reference = "turn.m:turn"
[tests.beyond]
entry = "turn"
params = { at = 7 }
inputs = { x = [[1, 2, 3], [4, 5, 6]] }
expected = { y = [[1, 4], [2, 5], [3, 6]] }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("turn"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("gateway"), "pass") << ran.output;
  EXPECT_THAT(ran.message("misshapen", "crash"),
              HasSubstr("x is double[3][2], but the code was generated for double[2][3]"));
  EXPECT_EQ(ran.verdict("beyond"), "fail crash");
  EXPECT_THAT(ran.output, HasSubstr("the index 7 of x is not from 1 to 6, in turn at line 3"));
}

TEST_P(CoderFolder, InitFindsJustTheEntriesWithTheirOwnInitBoundsAndMemory) {
  SIL_NEEDS_OCTAVE();
  write("flip2.m",
        "function y = flip2(x)\nassert(isequal(size(x), [2 3]));\ny = zeros(3, 2, 'single');\ny(:) "
        "= x.';\n");
  write("hits.m", "function at = hits(x)\nat = int32(find(x > 0));\n");
  write("lib/flip2.cu", R"(#include "rtwtypes.h"
#include "cusolverDn.h"
#include "MWLocationStringifyNvtx3.h"
#include "MWRuntimeLogUtility.hpp"
#include "MWTransposeUtility.hpp"
void flip2_initialize() { mwGpuCoderRuntimeLog("flip2" MW_AT_LOCATION); }
void flip2_terminate() {}
void unused_helper(float* x) { *x = 1; }
void turn(const float* from, float* to) { transposeImpl(from, to, 2, 3, false); }
void flip2(const float gpu_x[6], float gpu_y[6]) { turn(gpu_x, &gpu_y[0]); })");
  write("lib/hits.cu", R"(#include "rtwtypes.h"
static __global__ void hits_kernel1(const double x[8], int* count, int at[8]) {
  const int i = 7 - threadIdx.x;
  if (x[i] > 0) { const int place = atomicAdd(count, 1); at[place] = i + 1; }
}
void hits_initialize() {}
void hits_terminate() {}
void hits(const double cpu_x[8], int at_data[], int at_size[2]) {
  double* x; int* at;
  cudaMalloc(&x, 64); cudaMalloc(&at, 36); cudaMemset(at, 0, 36);
  cudaMemcpy(x, cpu_x, 64, cudaMemcpyHostToDevice);
  hits_kernel1<<<1, 8>>>(x, at + 8, at);
  at_size[0] = 1;
  cudaMemcpy(&at_size[1], at + 8, 4, cudaMemcpyDeviceToHost);
  cudaMemcpy(at_data, at, 32, cudaMemcpyDeviceToHost);
  cudaFree(x); cudaFree(at);
})");
  write("lib/hits_emxAPI.cu", "void emxCreateWrapper(double* y) { *y = 0; }");
  write("lib/examples/main.cu", R"(static void main_hits() {
  double dv[8]; int at_data[8]; int at_size[2];
  argInit_1x8_real_T(dv);
  hits(dv, at_data, at_size);
})");
  const std::string suite = init("lib");
  EXPECT_THAT(suite, AllOf(HasSubstr("entry     = \"hits\"\ninit      = \"hits_initialize\""),
                           HasSubstr("entry     = \"flip2\"\ninit      = \"flip2_initialize\""),
                           HasSubstr(R"(memory    = { gpu_x = "device", gpu_y = "device" })"),
                           Not(HasSubstr("cpu_x = ")), HasSubstr("\"out int at[8]\"")));
  const Ran ran = sil();
  EXPECT_EQ(ran.results["tests"].size(), 2);
  EXPECT_EQ(ran.verdict("flip2"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("hits"), "pass") << ran.output;
}

TEST_P(CoderFolder, AStructMayHoldEmxArrays) {
  SIL_NEEDS_OCTAVE();
  write("pick.m", "function s = pick(o)\ns.kept = o.x(o.x > o.least);\ns.total = sum(s.kept);\n");
  write("lib/pick_types.h", kEmxOfReals + std::string(R"(
typedef struct { double least; emxArray_real_T* x; } struct0_T;
typedef struct { emxArray_real_T* kept; double total; } struct1_T;)"));
  write("lib/pick.c", R"(#include "pick_types.h"
#ifndef MORE
#define MORE 0
#endif
void pick_terminate(void) {}
void pick(const struct0_T* o, struct1_T* s) {
  int i, k = 0;
  s->kept->size[0] = 1; s->kept->size[1] = 2 * o->x->size[1] + 1;
  emxEnsureCapacity_real_T(s->kept);
  s->total = 0;
  for (i = 0; i < o->x->size[1]; i++) if (o->x->data[i] > o->least) s->total += s->kept->data[k++] = o->x->data[i];
  s->kept->size[1] = k + MORE;
})");
  EXPECT_THAT(init("lib"), AllOf(HasSubstr(R"("emxArray_real_T* kept")"), HasSubstr("real_T o.x["),
                                 HasSubstr("out real_T s.kept[")));
  EXPECT_EQ(os::run(command("sil", {"list"}), kLimit).status.code, 0);
  const std::string suite = R"toml([types]
struct0_T = ["double least", "emxArray_real_T* x"]
struct1_T = ["emxArray_real_T* kept", "double total"]
[defaults]
source = "lib"
entry = "pick"
layout = "column-major"
args = ["struct0_T o", "in double o.x[1][n]", "out struct1_T s[1]", "out double s.kept[1][n + 1]"]
reference = "pick.m:pick"
params = { n = [5, 40], o = { least = 0.25 } }
)toml";
  write("sil.toml", suite + "[tests]\nright = {}\nlonger = { defines = { MORE = 1 } }\n");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_THAT(ran.message("longer", "mismatch"), HasSubstr("s.kept came back as [1]["));

  write("sil.toml", suite + "[tests.f]\nargs = [\"struct0_T o\", \"out double y[1]\"]\n");
  EXPECT_THAT(os::run(command("sil", {"list"}), kLimit).output, HasSubstr("o.x is an emxArray"));
}

TEST_P(CoderFolder, TheOriginalMayCallWhatMatlabsInterpreterHas) {
  SIL_NEEDS_OCTAVE();
  write("same.cpp",
        "void same(const double x[4], double y[4]) { for (int i = 0; i < 4; ++i) y[i] = x[i]; }");
  write("calls.m", R"(function y = calls(x)
  a = magic(5)(:, 1:4);
  k = [1 2; 3 4; 5 6];
  for shape = {'same', 'full', 'valid'}
    assert(gpucoder.stencilKernel(@(w, k) sum(w(:) .* flipud(k(:))), a, [3 2], shape{1}, k), conv2(a, k, shape{1}));
  end
  assert(stencilfun(@(w) sum(w(:)), a, [3 3], Shape = "same"), conv2(a, ones(3), 'same'));
  assert(stencilfun(@sum, 1:4, [1 3], 'Shape', 'same', 'PaddingValue', 9, 'Stride', [1 2]), [12 9]);
  assert(stencilfun(@(w, i, j) 10 * i + j, a, [5 3]), [11 12]);
  assert(gpucoder.reduce(a, {@plus, @max}, 'preprocess', @(v) 2 * v), [2 * sum(a(:)), 50]);
  assert(gpucoder.reduce(a, @plus, dim = 2), sum(a, 2));
  assert(gpucoder.matrixMatrixKernel(@times, a, a, 'tn'), a' * a);
  [~, second] = gpucoder.batchedMatrixMultiply(a, a, k, k, 'alpha', 2, 'transpose', 'NT');
  assert(second, 2 * k * k');
  assert(gpucoder.stridedMatrixMultiplyAdd(ones(2, 2, 3), ones(2, 2, 3), ones(2, 2, 3)), 3 * ones(2, 2, 3));
  [now, before] = gpucoder.atomicMax(1, 2);
  assert([now, before], [2 1]);
  assert(gpucoder.sort([3 1 2], 'descend'), [3 2 1]);
  assert(isempty(coder.target) && coder.target('MATLAB') && ~coder.target('CUDA') && ~coder.gpu.isGpuEnabled);
  y = gather(gpuArray(x));
end
function y = toolboxes(x)
  assert(sum(imhist(uint8([1 2; 3 4]))), 4);
  assert(numel(fir1(4, 0.5)), 5);
  y = x;
end
function y = slow(x)
  pause(16);
  y = x;
end)");
  write("sil.toml", R"toml([defaults]
source = "same.cpp"
entry = "same"
args = ["in double x[4]", "out double y[4]"]
inputs = { x = [1, 2, 3, 4] }
tolerance = { y = "exact" }
[tests]
calls = { reference = "calls.m:calls" }
toolboxes = { reference = "calls.m:toolboxes" }
slow = { reference = "calls.m:slow" }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("calls"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("slow"), "pass") << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("slow: its reference has run for 15 s"));
  SIL_NEEDS(os::run({{"octave-cli", "--eval", "pkg load image signal"}}, kLimit).status.code == 0,
            "octave-image and octave-signal");
  EXPECT_EQ(ran.verdict("toolboxes"), "pass") << ran.output;
}

SIL_ON_EACH_TARGET(CoderFolder);

}  // namespace
}  // namespace sil::testing
