#include <a_window_toolkit.h>
#include <gain.h>

void dsp::show(const float* y) { open_window(y); }
