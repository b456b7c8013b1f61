# The module tacit._core, from the same objects as the program. The component "python" lays it out
# as a wheel holds it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
cmake_path(GET Python_EXECUTABLE PARENT_PATH python_programs)
find_program(TACIT_PATCHELF patchelf HINTS ${python_programs} NO_CACHE REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS python/bindings/*.cpp)
nanobind_add_module(tacit_python NB_DOMAIN tacit NB_SUPPRESS_WARNINGS NOMINSIZE ${binding_sources})
target_link_libraries(tacit_python PRIVATE tacit_cli)
target_compile_options(tacit_python PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_options(tacit_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tacit_python PROPERTIES OUTPUT_NAME _core EXCLUDE_FROM_ALL ON)
tacit_compile_in_groups(tacit_python)

install(CODE "
  set(module \"$<TARGET_FILE:tacit_python>\")
  set(python \"${Python_EXECUTABLE}\")
  set(patchelf \"${TACIT_PATCHELF}\")
  include(\"${CMAKE_CURRENT_LIST_DIR}/install_module.cmake\")"
  COMPONENT python EXCLUDE_FROM_ALL)
