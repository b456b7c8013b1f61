# Functions that add a backend to a target. The tests use them again under each sanitizer.
set(TACIT_LAUNCH_DIR ${PROJECT_SOURCE_DIR}/kernels/launch)

# Further arguments are compiler options.
function(tacit_add_cpu_backend target)
  set(instruction_sets portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND instruction_sets avx2)
    set(avx2_options -mavx2 -mfma)
  endif()
  foreach(set ${instruction_sets})
    add_library(${target}_${set} OBJECT ${TACIT_LAUNCH_DIR}/cpu_entries.cpp)
    target_link_libraries(${target}_${set} PRIVATE tacit_options)
    target_compile_definitions(${target}_${set} PRIVATE TACIT_CPU_ENTRY=${set}_entry)
    target_compile_options(${target}_${set} PRIVATE
      -ffp-contract=fast -fno-math-errno ${${set}_options} ${ARGN})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${set}>)
  endforeach()
  add_library(${target}_cpu OBJECT ${TACIT_LAUNCH_DIR}/cpu_backend.cpp)
  target_link_libraries(${target}_cpu PRIVATE tacit_options tacit_host_thrust)
  target_compile_options(${target}_cpu PRIVATE ${ARGN})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_cpu>)
  target_link_libraries(${target} PUBLIC tacit_model)
endfunction()

function(tacit_add_cuda_backend target)
  add_library(${target}_cuda OBJECT
    ${TACIT_LAUNCH_DIR}/cuda_backend.cu ${TACIT_LAUNCH_DIR}/cuda_entries.cu)
  target_link_libraries(${target}_cuda PRIVATE tacit_options)
  set_property(TARGET ${target}_cuda PROPERTY CUDA_STANDARD 20)
  target_compile_options(${target}_cuda PRIVATE
    --expt-relaxed-constexpr --ftz=true --prec-sqrt=false -lineinfo --resource-usage
    $<$<BOOL:${TACIT_WERROR}>:--Werror=all-warnings>)
  # The launcher keeps what ptxas says of each kernel, which a test reads.
  set_property(TARGET ${target}_cuda PROPERTY CUDA_COMPILER_LAUNCHER
    sh ${PROJECT_SOURCE_DIR}/cmake/keep_ptxas_report.sh ${CMAKE_CUDA_COMPILER_LAUNCHER})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_cuda>)
  # The static runtime opens the driver only when asked, so the binary starts without one.
  target_link_libraries(${target} PUBLIC CUDA::cudart_static)
endfunction()
