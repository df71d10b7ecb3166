#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "shape.h"

namespace {

template <class Sum, class Number>
Sum filter_at(const Number* image, const Number* filter, int y, int x) {
  Sum sum = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const int row = y + tap / 3 - 1;
    const int column = x + tap % 3 - 1;
    if (row < 0 || row >= kSide || column < 0 || column >= kSide) continue;
    for (int c = 0; c < kChannels; ++c) {
      sum += Sum(image[(row * kSide + column) * kChannels + c]) * filter[tap * kChannels + c];
    }
  }
  return sum;
}

// `store` makes a layer's result a Number.
template <class Sum, class Number, class Store>
void run(int batch, Sum scale, const Number* images, const Number* filters,
         const Sum* filter_biases, const Number* weights, const Sum* biases, Number* scores,
         Store store) {
  constexpr int kPooled = kSide / 2 * (kSide / 2) * kFeatures;
  for (long n = 0; n < batch; ++n) {
    // Starting from 0 is the ReLU.
    std::vector<Number> pooled(kPooled, 0);
    for (int i = 0; i < kSide * kSide * kFeatures; ++i) {
      const int f = i % kFeatures;
      const int x = i / kFeatures % kSide;
      const int y = i / kFeatures / kSide;
      const Sum sum = filter_at<Sum>(&images[n * kSide * kSide * kChannels],
                                     &filters[f * 9L * kChannels], y, x);
      Number& strongest = pooled[(y / 2 * (kSide / 2) + x / 2) * kFeatures + f];
      strongest = std::max(strongest, store(scale * sum + filter_biases[f]));
    }
    for (int k = 0; k < kClasses; ++k) {
      Sum sum = 0;
      for (int i = 0; i < kPooled; ++i) sum += Sum(pooled[i]) * weights[k * kPooled + i];
      scores[n * kClasses + k] = store(scale * sum + biases[k]);
    }
  }
}

}  // namespace

template <class T>
void classify(int batch, T scale, const T* images, const T* filters, const T* filter_biases,
              const T* weights, const T* biases, T* scores) {
  run(batch, scale, images, filters, filter_biases, weights, biases, scores,
      [](T value) { return value; });
}

// Each layer rounds to the nearest even number, and saturates.
void classify_quantised(int batch, float scale, const int8_t* images, const int8_t* filters,
                        const float* filter_biases, const int8_t* weights, const float* biases,
                        int8_t* scores) {
  run(batch, scale, images, filters, filter_biases, weights, biases, scores, [](float value) {
    return static_cast<int8_t>(std::clamp(std::rint(value), -128.0F, 127.0F));
  });
}
