find_package(OpenCL REQUIRED)
add_executable(bench_runtime runtime.c)
target_link_libraries(bench_runtime PRIVATE voxcl OpenCL::OpenCL)
