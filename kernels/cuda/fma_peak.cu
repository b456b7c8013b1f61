#include "kernels/fma_peak.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::FmaPeak>(ScratchSpace, Products);
