#pragma once

#ifndef GAIN
#error "the build defines GAIN"
#endif

namespace dsp {
void amplify(int n, const float* x, float* y);
int blocks_for(int n);
void show(const float* y);
extern const int kThreads;
}  // namespace dsp
