#include "kernels/dense/control_kernels.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::ControlRecording>(ScratchSpace, Products);
