# Fails each call to OpenCL, each host allocation and each new thread in turn. The linker sends the
# library's allocations to host.c, and the test layer its OpenCL calls to calls.c.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_every_fault ${sources})
target_include_directories(test_every_fault PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_every_fault PRIVATE voxcl_static voxcl_dependencies PkgConfig::CMOCKA)
foreach(function malloc calloc realloc posix_memalign strdup realpath free mmap64 munmap
                 pthread_create)
  target_link_options(test_every_fault PRIVATE LINKER:--wrap=${function})
endforeach()
set_target_properties(test_every_fault PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_every_fault test_layer)
voxcl_add_test(test_every_fault test_every_fault)
