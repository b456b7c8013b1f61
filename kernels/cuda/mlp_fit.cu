#include "kernels/dense/mlp_fit.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::MlpFit>(ScratchSpace, Products);
