#include "kernels/lake_vi.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::LakeVi>(ScratchSpace, bool);
