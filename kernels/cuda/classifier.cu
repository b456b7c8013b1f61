#include "kernels/dense/classifier.h"
#include "kernels/launch/cuda_block.h"

template tacit::CudaEntry tacit::cuda_entry_of<tacit::Classifier>(ScratchSpace, Products);
template tacit::CudaEntry tacit::cuda_entry_of<tacit::ClassifierScores>(ScratchSpace, Products);
