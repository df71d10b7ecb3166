// A small classifier: a 3 x 3 convolution with bias and ReLU, 2 x 2 max pooling, and a dense layer
// with bias. Tensors are NHWC. Each layer's sums are multiplied by `scale`, which brings those of
// 8-bit numbers back into range.
#include <cuda_fp16.h>
#include <cudnn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "shape.h"

namespace {

cudnnHandle_t handle;

void check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::puts(cudnnGetErrorString(status));
  std::exit(1);
}

// The types of numbers, of biases and of sums.
struct Types {
  cudnnDataType_t number, bias, sum;
};
Types types_of(const float*) { return {CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT}; }
Types types_of(const half*) { return {CUDNN_DATA_HALF, CUDNN_DATA_HALF, CUDNN_DATA_FLOAT}; }
Types types_of(const int8_t*) { return {CUDNN_DATA_INT8, CUDNN_DATA_FLOAT, CUDNN_DATA_INT32}; }

struct Tensor {
  Tensor(cudnnDataType_t type, int batch, int side, int depth) : channels(depth) {
    check(cudnnCreateTensorDescriptor(&descriptor));
    check(
        cudnnSetTensor4dDescriptor(descriptor, CUDNN_TENSOR_NHWC, type, batch, depth, side, side));
  }
  Tensor(const Tensor&) = delete;
  ~Tensor() { cudnnDestroyTensorDescriptor(descriptor); }

  cudnnTensorDescriptor_t descriptor;
  int channels;
};

void convolve(Types types, int window, int padding, float scale, cudnnActivationMode_t mode,
              const Tensor& from, const void* x, const void* weights, const void* biases,
              const Tensor& to, void* y) {
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  cudnnActivationDescriptor_t activation;
  check(cudnnCreateFilterDescriptor(&filter));
  check(cudnnCreateConvolutionDescriptor(&convolution));
  check(cudnnCreateActivationDescriptor(&activation));
  check(cudnnSetFilter4dDescriptor(filter, types.number, CUDNN_TENSOR_NHWC, to.channels,
                                   from.channels, window, window));
  check(cudnnSetConvolution2dDescriptor(convolution, padding, padding, 1, 1, 1, 1,
                                        CUDNN_CROSS_CORRELATION, types.sum));
  // By default cuDNN would round floats to TF32.
  if (types.number == CUDNN_DATA_FLOAT)
    check(cudnnSetConvolutionMathType(convolution, CUDNN_FMA_MATH));
  check(cudnnSetActivationDescriptor(activation, mode, CUDNN_NOT_PROPAGATE_NAN, 0));

  constexpr auto kAlgorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  size_t room = 0;
  check(cudnnGetConvolutionForwardWorkspaceSize(handle, from.descriptor, filter, convolution,
                                                to.descriptor, kAlgorithm, &room));
  void* workspace = nullptr;
  cudaMalloc(&workspace, room);
  const Tensor bias(types.bias, 1, 1, to.channels);
  // It adds this much of what `y` held, which therefore must be no NaN.
  const float nothing = 0;
  size_t bytes = 0;
  check(cudnnGetTensorSizeInBytes(to.descriptor, &bytes));
  cudaMemset(y, 0, bytes);
  check(cudnnConvolutionBiasActivationForward(
      handle, &scale, from.descriptor, x, filter, weights, convolution, kAlgorithm, workspace, room,
      &nothing, to.descriptor, y, bias.descriptor, biases, activation, to.descriptor, y));
  cudaFree(workspace);
  cudnnDestroyActivationDescriptor(activation);
  cudnnDestroyConvolutionDescriptor(convolution);
  cudnnDestroyFilterDescriptor(filter);
}

void pool(const Tensor& from, const void* x, const Tensor& to, void* y) {
  cudnnPoolingDescriptor_t pooling;
  check(cudnnCreatePoolingDescriptor(&pooling));
  check(cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_NOT_PROPAGATE_NAN, 2, 2, 0, 0,
                                    2, 2));
  const float one = 1;
  const float zero = 0;
  check(cudnnPoolingForward(handle, pooling, &one, from.descriptor, x, &zero, to.descriptor, y));
  cudnnDestroyPoolingDescriptor(pooling);
}

}  // namespace

void open_library() { check(cudnnCreate(&handle)); }
void close_library() { cudnnDestroy(handle); }

template <class Number, class Bias>
void classify(int batch, float scale, const Number* images, const Number* filters,
              const Bias* filter_biases, const Number* weights, const Bias* biases,
              Number* scores) {
  const Types types = types_of(images);
  const Tensor input(types.number, batch, kSide, kChannels);
  const Tensor filtered(types.number, batch, kSide, kFeatures);
  const Tensor pooled(types.number, batch, kSide / 2, kFeatures);
  const Tensor output(types.number, batch, 1, kClasses);
  const size_t bytes = sizeof(Number) * batch * kSide * kSide * kFeatures;
  void* features;
  void* strongest;
  cudaMalloc(&features, bytes);
  cudaMalloc(&strongest, bytes / 4);

  convolve(types, 3, 1, scale, CUDNN_ACTIVATION_RELU, input, images, filters, filter_biases,
           filtered, features);
  pool(filtered, features, pooled, strongest);
  convolve(types, kSide / 2, 0, scale, CUDNN_ACTIVATION_IDENTITY, pooled, strongest, weights,
           biases, output, scores);
  cudaFree(strongest);
  cudaFree(features);
}
