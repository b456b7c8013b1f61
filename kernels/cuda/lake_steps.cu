#include "kernels/lake_steps.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::LakeSteps>(ScratchSpace, bool);
