#include "kernels/dense/model_ppo.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::ModelPpo>(ScratchSpace, Products);
