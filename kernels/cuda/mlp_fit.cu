#include "kernels/launch/cuda_block.h"
#include "kernels/mlp_fit.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::MlpFit>(ScratchSpace, bool);
