# Embeds every .cl file under src/ in the library.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cl)
# This changes when a file is deleted, which no remaining file's date would show.
file(CONFIGURE OUTPUT kernels.txt CONTENT "${kernels}")
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.c)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${kernels} ${CMAKE_CURRENT_BINARY_DIR}/kernels.txt embed.cmake
  COMMENT "Embedding the OpenCL sources")
add_custom_target(voxcl_kernels DEPENDS ${embedded})
add_dependencies(voxcl_objects voxcl_kernels)
set_source_files_properties(${embedded} TARGET_DIRECTORY voxcl_objects PROPERTIES GENERATED ON)
target_sources(voxcl_objects PRIVATE ${embedded})
