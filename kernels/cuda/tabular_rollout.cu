#include "kernels/launch/cuda_block.h"
#include "kernels/tabular/rollout.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::TabularRollout>(ScratchSpace, Products);
