#pragma once

// cuDNN wants the channels of 8-bit tensors in fours.
constexpr int kSide = 8;
constexpr int kChannels = 4;
constexpr int kFeatures = 16;
constexpr int kClasses = 12;
