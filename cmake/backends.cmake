# Functions that make each backend's library. The tests make the CPU's again under a sanitizer.
set(TACIT_LAUNCH_DIR ${PROJECT_SOURCE_DIR}/kernels/launch)
file(GLOB TACIT_CUDA_LAUNCHER_SOURCES CONFIGURE_DEPENDS ${TACIT_LAUNCH_DIR}/cuda_*.cpp)
file(GLOB TACIT_CUDA_DEVICE_SOURCES CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cu ${TACIT_LAUNCH_DIR}/cuda_*.cu)

# Further arguments are compiler options.
function(tacit_add_cpu_backend target)
  add_library(${target} STATIC ${TACIT_LAUNCH_DIR}/cpu_backend.cpp ${TACIT_LAUNCH_DIR}/cpu_lockstep.cpp)
  target_link_libraries(${target} PUBLIC tacit_model PRIVATE tacit_host_thrust Threads::Threads)
  target_compile_options(${target} PRIVATE ${ARGN})
  set(instruction_sets portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND instruction_sets avx2 avx512)
    set(avx2_options -mavx2 -mfma)
    set(avx512_options ${avx2_options} -mavx512f -mavx512vl -mavx512dq)
    set(avx512_bf16_options -mavx512bw -mavx512bf16)
  endif()
  foreach(set ${instruction_sets})
    add_library(${target}_${set} OBJECT ${TACIT_LAUNCH_DIR}/cpu_entries.cpp)
    add_library(${target}_${set}_bf16 OBJECT ${TACIT_LAUNCH_DIR}/cpu_bf16.cpp)
    target_compile_definitions(${target}_${set} PRIVATE TACIT_CPU_ENTRY=${set}_entry)
    target_compile_options(${target}_${set}_bf16 PRIVATE ${${set}_bf16_options})
    foreach(part ${set} ${set}_bf16)
      target_link_libraries(${target}_${part} PRIVATE tacit_options)
      target_compile_definitions(${target}_${part} PRIVATE TACIT_CPU_PASSES=${part}_passes)
      target_compile_options(${target}_${part} PRIVATE
        -ffp-contract=fast -fno-math-errno ${${set}_options} ${ARGN})
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${part}>)
    endforeach()
  endforeach()
endfunction()

function(tacit_add_cuda_backend target)
  if(NOT TACIT_HAS_CUDA)
    add_library(${target} STATIC ${TACIT_LAUNCH_DIR}/no_cuda.cpp)
    target_link_libraries(${target} PUBLIC tacit_model ${CMAKE_DL_LIBS})
    return()
  endif()
  add_library(${target} STATIC ${TACIT_CUDA_LAUNCHER_SOURCES} ${TACIT_CUDA_DEVICE_SOURCES})
  # Either runtime opens the driver only when asked, so the binary starts without one.
  string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime)
  target_link_libraries(${target} PUBLIC tacit_model ${CMAKE_DL_LIBS}
    $<IF:$<STREQUAL:${runtime},SHARED>,CUDA::cudart,CUDA::cudart_static>)
  set(options --expt-relaxed-constexpr --ftz=true --prec-sqrt=false -lineinfo --resource-usage
    -Xfatbin=-compress-all $<$<BOOL:${TACIT_WERROR}>:--Werror=all-warnings>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
  set_property(TARGET ${target} PROPERTY CUDA_STANDARD 20)
  # The launcher keeps what ptxas says of each kernel, which a test reads.
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER
    sh ${PROJECT_SOURCE_DIR}/cmake/keep_ptxas_report.sh ${CMAKE_CUDA_COMPILER_LAUNCHER})
  set(kernels "$<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,/kernels/cuda/[^/]*$>")
  set(TACIT_PTXAS_REPORTS "$<JOIN:${kernels},.ptxas$<SEMICOLON>>.ptxas" PARENT_SCOPE)
endfunction()
