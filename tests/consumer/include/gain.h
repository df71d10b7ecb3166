#pragma once

template <class T>
constexpr T kGain = GAIN;
