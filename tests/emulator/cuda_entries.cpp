// The real device source, as C++.
#include "kernels/launch/cuda_entries.cu"
