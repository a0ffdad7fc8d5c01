# The registry lists each `const vx_op vx_op_NAME` that starts a line under this folder. An operation
# that only serves another is static, and so stays out.
file(GLOB_RECURSE op_sources CONFIGURE_DEPENDS *.c)
# This changes when a file is deleted, which no remaining file's date would show.
file(CONFIGURE OUTPUT op_sources.txt CONTENT "${op_sources}")
set(registry ${CMAKE_CURRENT_BINARY_DIR}/op_list.c)
add_custom_command(
  OUTPUT ${registry}
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${registry}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/list.cmake
  DEPENDS ${op_sources} ${CMAKE_CURRENT_BINARY_DIR}/op_sources.txt list.cmake
  COMMENT "Listing the operations")
add_custom_target(voxcl_op_list DEPENDS ${registry})
add_dependencies(voxcl_objects voxcl_op_list)
set_source_files_properties(${registry} TARGET_DIRECTORY voxcl_objects PROPERTIES GENERATED ON)
target_sources(voxcl_objects PRIVATE ${registry})
