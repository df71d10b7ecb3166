// Code in the forms that MATLAB's generators write, and MEX functions.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Generated : public OnEachTarget {};

// As much of the class as generated code and the harness use.
constexpr const char* kCoderArray = R"(#include <algorithm>
namespace coder {
template <class T, int N> class array {
 public:
  ~array() { if (owns_) delete[] data_; }
  template <class... S> void set(T* data, S... sizes) { data_ = data; reshape(sizes...); room_ = numel(); }
  template <class... S> void set_size(S... sizes) {
    reshape(sizes...);
    if (numel() > room_) { data_ = new T[room_ = numel()]; owns_ = true; }
  }
  int size(int axis) const { return size_[axis]; }
  int numel() const { int n = 1; for (int s : size_) n *= s; return n; }
  T* data() { return data_; }
  T& operator[](int i) const { return data_[i]; }
 private:
  template <class... S> void reshape(S... sizes) { const int all[] = {sizes...}; std::copy(all, all + N, size_); }
  T* data_ = nullptr; int size_[N] = {}; int room_ = 0; bool owns_ = false;
};
})";

constexpr const char* kTransposeSuite = R"toml([defaults]
layout = "column-major"
args = ["in float a[2][3]", "out float b[3][2]"]
inputs = { a = [[1, 2, 3], [4, 5, 6]] }
expected = { b = [[1, 4], [2, 5], [3, 6]] }
)toml";

TEST_P(Generated, ArraysOfEachKindAreAdaptedAndTheirSizesChecked) {
  write("coder_array.h", kCoderArray);
  write("k.cu", R"(#include "coder_array.h"
#include "tmwtypes.h"
#define TRANSPOSE(m, n, a, b) for (int i = 0; i < (m) * (n); ++i) b[i / (m) + i % (m) * (n)] = a[i]
void classy(const coder::array<real32_T, 2>& a, coder::array<real32_T, 2>& b) {
  b.set_size(50, 50);
  b.set_size(a.size(1), a.size(0));
  TRANSPOSE(a.size(0), a.size(1), a, b);
}
void classy_unturned(const coder::array<real32_T, 2>& a, coder::array<real32_T, 2>& b) {
  b.set_size(a.size(0), a.size(1));
  TRANSPOSE(a.size(0), a.size(1), a, b);
}
void bounded(const real32_T a_data[], const int32_T a_size[2],  // The input.
             real32_T b_data[], int32_T b_size[2])
{
  b_size[0] = a_size[1]; b_size[1] = a_size[0];
  TRANSPOSE(a_size[0], a_size[1], a_data, b_data);
}
void bounded_unsized(const real32_T a_data[], const int32_T a_size[2], real32_T b_data[], int32_T b_size[2]) {
  TRANSPOSE(a_size[0], a_size[1], a_data, b_data);
})");
  write("sil.toml", kTransposeSuite + std::string(R"toml(source = "k.cu"
[tests]
classy = { entry = "classy" }
classy_unturned = { entry = "classy_unturned" }
bounded = { entry = "bounded" }
bounded_unsized = { entry = "bounded_unsized" }
[tests.bounded_by_hand]
entry = "bounded"
args = ["in float a[m][3]", "in int a_size[2]", "out float b[3][m]", "out int b_size[2]"]
params = { m = 2 }
inputs = { a = [[1, 2, 3], [4, 5, 6]], a_size = ["m", 3] }
expected = { b = [[1, 4], [2, 5], [3, 6]], b_size = [3, "m"] }
)toml"));
  const Ran ran = sil();
  for (const char* name : {"classy", "bounded", "bounded_by_hand"})
    EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  EXPECT_EQ(ran.message("classy_unturned", "mismatch"), "b came back as [2][3], not [3][2]");
  EXPECT_EQ(ran.message("bounded_unsized", "mismatch"), "b came back as [-1][-1], not [3][2]");
}

TEST_P(Generated, AFolderOfCKeepsItsOwnTypes) {
  write("lib/f_types.h", R"(#include "rtwtypes.h"
typedef struct emxArray_real32_T { float* data; int* size; int allocatedSize; int numDimensions; boolean_T canFreeData; } emxArray_real32_T;
typedef struct { real_T peak; boolean_T is_positive; creal32_T z; } struct0_T;)");
  write("lib/f.c", R"(#include "f_types.h"
/* Function Definitions */
void f(const emxArray_real32_T *x, emxArray_real32_T *kept, int *count,
       struct0_T *s)
{
  int i;
  for (i = 0; i < x->size[0]; i++) if (x->data[i] > 1) kept->data[kept->size[0]++] = x->data[i];
  *count = kept->size[0];
  s->peak = 7; s->is_positive = true; s->z.re = 1; s->z.im = -1;
})");
  write("lib/examples/main.c", "#error It is not part of the library.");
  write("sil.toml", R"toml([types]
struct0_T = ["real_T peak", "boolean_T is_positive", "creal32_T z"]
[tests.find]
source = "lib"
entry = "f"
args = ["in float x[4]", "out float kept[4]", "out int count[1]", "out struct0_T s[1]"]
inputs = { x = [0, 7, 1, 2] }
compare = { kept = { extent = ["count[0]"] } }
expected = { kept = [7, 2], count = [2], s = { peak = 7, is_positive = true, z = [1, -1] } }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_P(Generated, MissingHeadersHaveStandInsAndSeparateCompilationIsFoundOut) {
  write("gen/f.cu", R"(#include "MWCudaDimUtility.hpp"
#include "MWCudaMemoryFunctions.hpp"
#include "MWLaunchParametersUtilities.h"
#include "MWMemoryManager.hpp"
#include "rtwtypes.h"
extern __constant__ real32_T gain;
static __global__ __launch_bounds__(1024, 1) void f_kernel1(int32_T last, real32_T* y) {
  for (uint64_T i = mwGetGlobalThreadIndex(); i <= static_cast<uint64_T>(last); i += mwGetTotalThreadsLaunched()) y[i] *= gain;
}
void f_initialize() { mwMemoryManagerInit(256U, 0U, 8U, 2048U); }
void f_terminate() { mwMemoryManagerTerminate(); }
void f(int32_T n, const real32_T x[], real32_T y[]) {
  dim3 grid, block;
  real32_T* on_gpu;
  mwCudaMalloc(&on_gpu, n * 4UL);
  cudaMemcpy(on_gpu, x, n * 4UL, cudaMemcpyHostToDevice);
  if (mwGetLaunchParameters1D(static_cast<real_T>(n), &grid, &block, 1024U, 65535U)) f_kernel1<<<grid, block>>>(n - 1, on_gpu);
  cudaMemcpy(y, on_gpu, n * 4UL, cudaMemcpyDeviceToHost);
  mwCudaFree(on_gpu);
})");
  write("gen/f_data.cu", "__constant__ float gain = 2;");
  write("gen/MWCudaDimUtility.cu",
        "#include \"MWCudaDimUtility.hpp\"\n__device__ int mwGetBlockIndex() { return 0; }");
  write("call.cu", R"(__device__ float twice(float x);
__global__ void calls_over(int n, const float* x, float* y) { const int i = blockIdx.x * 64 + threadIdx.x; if (i < n) y[i] = twice(x[i]); })");
  write("twice.cu", "__device__ float twice(float x) { return 2 * x; }");
  write("k.cu", "");
  write("r.cpp", kScaleReference);
  write("sil.toml", std::string(kScaleDefaults) + R"toml([tests]
variable = { source = "gen", entry = "f", init = "f_initialize", terminate = "f_terminate", params = { n = [1, 1000] } }
function = { source = ["call.cu", "twice.cu"], kernel = "calls_over" }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_P(Generated, AtomicsAndScansHaveStandIns) {
  write("atomics.cu", R"(#include "MWAtomicUtility.hpp"
#include "MWErrorCodeUtils.hpp"
__global__ void count(unsigned long* y) { gpu_uint64_atomicAdd(y, 2UL); gpu_uint64_atomicMax(y + 1, threadIdx.x); }
void f(unsigned long* y) {
  count<<<1, 5>>>(y);
  cudaDeviceSynchronize();
  y[2] = cpu_uint64_atomicMin(y, 9UL);
})");
  write("scans.cu", R"(#include "MWScanFunctors.h"
#include "MWScanUtility.h"
#include "MWShuffleUtility.h"
void f(unsigned long* y) { callThrustScan1D(y, false, 3); callThrustScan1D(y, true, 3); })");
  write("sil.toml", R"toml([defaults]
entry = "f"
args = ["inout uint64_t y[3]"]
inputs = { y = [1, 2, 3] }
[tests]
atomics = { source = "atomics.cu", memory = "pinned", expected = { y = [9, 4, 11] } }
scans = { source = "scans.cu", memory = "device", expected = { y = [10, 9, 6] } }
)toml");
  environment_["SIL_CPU_FRONT_END"] = "source";
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("atomics"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("scans"), "pass") << ran.output;
}

TEST_P(Generated, HandlesAndPlansOfLibrariesHaveStandIns) {
  write("f.cu", R"(#include "MWCUBLASUtils.hpp"
#include "MWCUFFTPlanManager.hpp"
#include "MWCUSOLVERUtils.hpp"
void f_initialize() { cublasEnsureInitialization(CUBLAS_POINTER_MODE_HOST); cusolverEnsureInitialization(); }
void f_terminate() { cusolverDestroyWorkspace(); cusolverEnsureDestruction(); cublasEnsureDestruction(); }
void f(float* a, cuComplex* z, int* info) {
  const float four = 4;
  int n = 2;
  cublasSscal(getCublasGlobalHandle(), 1, &four, a, 1);
  cusolverDnSpotrf_bufferSize(getCuSolverGlobalHandle(), CUBLAS_FILL_MODE_UPPER, 1, a, 1, getCuSolverWorkspaceReq());
  setCuSolverWorkspaceTypeSize(4);
  cusolverInitWorkspace();
  cusolverDnSpotrf(getCuSolverGlobalHandle(), CUBLAS_FILL_MODE_UPPER, 1, a, 1, static_cast<float*>(getCuSolverWorkspaceBuff()), *getCuSolverWorkspaceReq(), info);
  mw::cufftExecC2CInPlace(acquireCUFFTPlan(1, &n, &n, 1, 1, CUFFT_C2C, 1), z, CUFFT_FORWARD);
})");
  write("sil.toml", R"toml([tests.f]
source = "f.cu"
entry = "f"
init = "f_initialize"
terminate = "f_terminate"
libraries = ["cublas", "cusolver", "cufft"]
memory = "device"
args = ["inout float a[1]", "inout cuComplex z[2]", "out int info[1]"]
inputs = { a = [9], z = [[1, 2], [3, 5]] }
expected = { a = [6], z = [[4, 7], [-2, -3]], info = [0] }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("f"), on_gpu() ? "pass" : "skip unsupported") << ran.output;
}

TEST_P(Generated, AMexFunctionIsCalledAsMatlabWould) {
  write("m.c", R"(#include "mex.h"
void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  const int mode = *mxGetInt32s(mxGetField(prhs[0], 0, "mode"));
  const double* by = mxGetPr(mxGetField(prhs[0], 0, "by"));
  const size_t n = mxGetM(prhs[1]);
  size_t i;
  if (nlhs != 1 || nrhs != 2 || mxGetN(prhs[1]) != 1 || mode == 1) mexErrMsgIdAndTxt("m:no", "Mode %d.", mode);
  if (mode == 2) return;
  plhs[0] = mxCreateNumericMatrix(mode == 3 ? 1 : n, mode == 3 ? n : 1, mode == 4 ? mxINT64_CLASS : mxDOUBLE_CLASS, mxCOMPLEX);
  for (i = 0; i < n + (mode == 5); ++i) {
    mxGetPr(plhs[0])[i] = by[0] * mxGetPi(prhs[1])[i % n];
    mxGetPi(plhs[0])[i] = by[1] * mxGetPr(prhs[1])[i % n];
  }
})");
  std::string suite = R"toml([types]
Options = ["int mode", "double by[2]"]
[defaults]
source = "m.c"
entry = "mexFunction"
args = ["Options options", "in cuDoubleComplex z[2]", "out cuDoubleComplex w[2]"]
inputs = { z = [[1, 2], [3, 4]] }
expected = { w = [[20, -1], [40, -3]] }
[tests]
)toml";
  for (const std::string mode : {"0", "1", "2", "3", "4", "5"}) {
    suite.append(mode)
        .append(" = { params = { options = { by = [10, -1], mode = ")
        .append(mode)
        .append(" } } }\n");
  }
  write("sil.toml", suite);
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("0"), "pass") << ran.output;
  EXPECT_EQ(ran.message("1", "crash"), "raised the error m:no: Mode 1.");
  EXPECT_EQ(ran.message("2", "mismatch"), "w was not assigned in plhs");
  EXPECT_EQ(ran.message("3", "mismatch"), "w came back as [1][2], not [2]");
  EXPECT_EQ(ran.message("4", "mismatch"), "w came back as complex int64, not complex double");
  EXPECT_EQ(ran.verdict("5"), "fail out-of-bounds");
}

TEST_P(Generated, AMexFunctionTakesAndGivesGpuArrays) {
  write("m.cu", R"(#include "mex.h"
#include "gpu/mxGPUArray.h"
__global__ void turn(int m, int n, const float* a, float* b) { const int i = threadIdx.x; b[i / m + i % m * n] = a[i]; }
void mexFunction(int, mxArray* plhs[], int, mxArray const* prhs[]) {
  mxInitGPU();
  if (DEMANDS && !(mxIsGPUArray(prhs[0]))) mexErrMsgTxt("It needs a gpuArray.");
  const mxGPUArray* a = mxGPUCreateFromMxArray(prhs[0]);
  const mwSize* shape = mxGPUGetDimensions(a);
  const mwSize turned[] = {shape[1], shape[0]};
  mxGPUArray* b = mxGPUCreateGPUArray(2, turned, mxGPUGetClassID(a), mxREAL, MX_GPU_DO_NOT_INITIALIZE);
  turn<<<1, mxGPUGetNumberOfElements(a) - SHORT>>>(shape[0], shape[1], (const float*)mxGPUGetDataReadOnly(a), (float*)mxGPUGetData(b));
  plhs[0] = mxGPUCreateMxArrayOnGPU(b);
  mxGPUDestroyGPUArray(a);
  mxGPUDestroyGPUArray(b);
})");
  write("sil.toml", kTransposeSuite + std::string(R"toml(source = "m.cu"
entry = "mexFunction"
[tests]
demanded = { defines = { DEMANDS = 1, SHORT = 0 } }
from_host_and_short = { memory = "host", defines = { DEMANDS = 0, SHORT = 1 } }
)toml"));
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("demanded"), "pass") << ran.output;
  EXPECT_THAT(ran.message("from_host_and_short", "unwritten"),
              AllOf(HasSubstr("b[2][1]"), HasSubstr("never written")));
}

SIL_ON_EACH_TARGET(Generated);

}  // namespace
}  // namespace sil::testing
