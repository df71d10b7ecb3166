#pragma once

namespace fake {

// Of the executor. Neither is 0, with which it ends when it refuses an instruction.
constexpr int kExecuted = 100;
constexpr int kKernelFailed = 101;

}  // namespace fake
