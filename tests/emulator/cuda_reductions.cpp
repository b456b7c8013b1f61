// The real reductions, on Thrust's C++ system.
#include "kernels/launch/cuda_reductions.cu"
