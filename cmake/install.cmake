# The shared library, what `cmake --install` lays out, and the CPack archive.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(private_libraries ${CMAKE_INSTALL_LIBDIR}/tacit)

add_library(tacit_library SHARED)
add_library(tacit::tacit ALIAS tacit_library)
target_link_libraries(tacit_library PRIVATE tacit_api)
target_include_directories(tacit_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tacit_library INTERFACE cxx_std_17)
# Nothing below verbs/ is exported.
target_link_options(tacit_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tacit_library PROPERTIES OUTPUT_NAME tacit EXPORT_NAME tacit
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "$ORIGIN/tacit")
set_target_properties(tacit tacit-bench PROPERTIES INSTALL_RPATH "$ORIGIN/../${private_libraries}")

# A program that uses the library must load the newer C++ library that conda-forge's builds need.
if(EXISTS ${TACIT_DEPS_DIR}/lib/libstdc++.so.6)
  target_link_libraries(tacit_library INTERFACE
    $<BUILD_INTERFACE:${TACIT_DEPS_DIR}/lib/libstdc++.so.6>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${private_libraries}/libstdc++.so.6>)
  target_link_options(tacit_library INTERFACE
    $<BUILD_INTERFACE:LINKER:-rpath,${TACIT_DEPS_DIR}/lib>
    $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${private_libraries}>)
endif()

install(TARGETS tacit tacit-bench RUNTIME_DEPENDENCY_SET tacit_needs COMPONENT tacit)
install(TARGETS tacit_library EXPORT tacit COMPONENT tacit)
install(DIRECTORY include/ ${TACIT_WORLD_INCLUDE_DIR}/ TYPE INCLUDE COMPONENT tacit)
# Libraries that the system does not provide go along, since the checkout may be deleted.
install(RUNTIME_DEPENDENCY_SET tacit_needs DESTINATION ${private_libraries} COMPONENT tacit
  POST_EXCLUDE_REGEXES "^/lib" "^/usr/lib")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tacit)
install(EXPORT tacit NAMESPACE tacit:: FILE tacit-config.cmake DESTINATION ${package_folder}
  COMPONENT tacit)
write_basic_package_version_file(tacit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tacit-config-version.cmake DESTINATION ${package_folder}
  COMPONENT tacit)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/tacit COMPONENT tacit)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/tacit COMPONENT tacit
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME tacit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};tacit;tacit;/")
  include(CPack)
endif()
