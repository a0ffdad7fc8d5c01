# Each example checks its own result. `ctest -L examples` runs them, in the folder of their kernels.
foreach(name gaussian_png soft_focus half_convolution invert_volume texture_regions range_threshold
             beamform parameter_types gl_texture)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE voxcl m)
  voxcl_add_test(example_${name} ${name})
  set_tests_properties(example_${name} PROPERTIES LABELS examples)
endforeach()
foreach(kernels beamform.cl parameter_types.cl)
  configure_file(${kernels} ${kernels} COPYONLY)
endforeach()

find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
target_link_libraries(gl_texture PRIVATE OpenGL::OpenGL OpenGL::EGL)
