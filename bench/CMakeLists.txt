find_package(OpenCL REQUIRED)
add_executable(bench_runtime runtime.c)
target_link_libraries(bench_runtime PRIVATE voxcl OpenCL::OpenCL)

add_executable(bench_call call.c)
target_link_libraries(bench_call PRIVATE voxcl)

add_executable(bench_overhead overhead.c)
target_link_libraries(bench_overhead PRIVATE voxcl)
