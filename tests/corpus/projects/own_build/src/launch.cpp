#include <gain.h>

namespace dsp {
extern const int kThreads = 32;
int blocks_for(int n) { return (n + kThreads - 1) / kThreads; }
}  // namespace dsp
