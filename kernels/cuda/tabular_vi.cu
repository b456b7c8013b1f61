#include "kernels/launch/cuda_block.h"
#include "kernels/tabular/vi.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::TabularVi>(ScratchSpace, Products);
