#include "kernels/launch/cuda_block.h"
#include "kernels/tabular/steps.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::TabularSteps>(ScratchSpace, Products);
