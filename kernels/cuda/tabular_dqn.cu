#include "kernels/launch/cuda_block.h"
#include "kernels/tabular/dqn.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::TabularDqn>(ScratchSpace, Products);
