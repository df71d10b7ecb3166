namespace dsp {
int blocks_for(int n) { return 1; }
}  // namespace dsp
