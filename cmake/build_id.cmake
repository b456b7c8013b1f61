# Generates the definitions of host/results/build.h. Included, it adds the rule; the rule then runs
# this file as a script. A hash of the sources also tells builds apart where there is no git.
if(CMAKE_SCRIPT_MODE_FILE)
  set(fingerprint "${toolchain}")
  foreach(source ${sources})
    file(SHA256 ${source} hash)
    string(APPEND fingerprint ${hash})
  endforeach()
  string(SHA256 fingerprint "${fingerprint}")
  string(SUBSTRING ${fingerprint} 0 12 fingerprint)
  file(WRITE ${output} "#include \"host/results/build.h\"
std::string tacit::version() { return \"${version}\"; }
std::string tacit::build_id() { return \"${version}+${fingerprint}\"; }
std::string tacit::compilers() { return \"${compilers}\"; }
")
  return()
endif()

file(GLOB_RECURSE product_sources CONFIGURE_DEPENDS core/* envs/* nets/* kernels/* irl/* host/*)
list(FILTER product_sources INCLUDE REGEX "\\.(h|cpp|cu)$")
set(compilers "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(TACIT_HAS_CUDA)
  string(REPLACE "-real" "" architectures "${CMAKE_CUDA_ARCHITECTURES}")
  string(REPLACE ";" ", sm_" architectures "${architectures}")
  string(APPEND compilers "; nvcc ${CMAKE_CUDA_COMPILER_VERSION} for sm_${architectures}")
  string(REPLACE ";" " and" compilers "${compilers}")
endif()
set(TACIT_BUILD_ID_SOURCE ${PROJECT_BINARY_DIR}/build_id.cpp)
# Outside the groups, which the linter reads before anything is built.
set_source_files_properties(${TACIT_BUILD_ID_SOURCE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_command(OUTPUT ${TACIT_BUILD_ID_SOURCE}
  COMMAND ${CMAKE_COMMAND} -Doutput=${TACIT_BUILD_ID_SOURCE} -Dversion=${PROJECT_VERSION}
    "-Dsources=${product_sources}" "-Dcompilers=${compilers}"
    "-Dtoolchain=${compilers} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${highs_VERSION}"
    -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${product_sources} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Hashing the sources"
  VERBATIM)
