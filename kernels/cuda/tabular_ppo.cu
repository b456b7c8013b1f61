#include "kernels/launch/cuda_block.h"
#include "kernels/tabular/ppo.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::TabularPpo>(ScratchSpace, Products);
