# What the runtime's tests need beyond the others: an OpenCL layer, and OpenGL.
add_library(test_layer MODULE layer.c)
target_link_libraries(test_layer PRIVATE voxcl_dependencies)
set_target_properties(test_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(test engine_faults runtime_devices runtime_faults runtime_gl runtime_logs)
  add_dependencies(test_${test} test_layer)
endforeach()

foreach(name tight unsound)
  add_library(${name}_layer MODULE layer.c ${name}.c)
  target_link_libraries(${name}_layer PRIVATE voxcl_dependencies)
  set_target_properties(${name}_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                 ${PROJECT_BINARY_DIR}/tests)
endforeach()

find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
target_link_libraries(test_runtime_gl PRIVATE OpenGL::OpenGL OpenGL::EGL OpenGL::GLX)
# Without -noreset, the server turns clients away for a moment after each one leaves.
voxcl_add_test(test_runtime_glx xvfb-run --auto-servernum "--server-args=-noreset -screen 0 64x64x24"
               $<TARGET_FILE:test_runtime_gl> glx)
