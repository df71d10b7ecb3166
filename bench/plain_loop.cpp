// usage: plain-loop ELEMENTS CALLS. Prints the median seconds of saxpy as a plain loop.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

namespace {

void saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const int n = std::stoi(arguments[1]);
  const std::vector<float> x(n, 1);
  std::vector<float> y(n, 1);
  // The compiler can't see through it, and so keeps every call.
  auto* volatile call = &saxpy;
  std::vector<double> seconds(std::stoi(arguments[2]));
  for (double& each : seconds) {
    const auto start = std::chrono::steady_clock::now();
    call(n, 2.5F, x.data(), y.data());
    each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  std::cout << seconds.at(seconds.size() / 2) << '\n';
} catch (const std::exception&) {
  return 2;
}
