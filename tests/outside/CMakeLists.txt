# A user's project. LANGUAGE is C or CXX, and LINKAGE is shared or static.
cmake_minimum_required(VERSION 3.20)
project(outside LANGUAGES ${LANGUAGE})

add_executable(program program.c)
set_source_files_properties(program.c PROPERTIES LANGUAGE ${LANGUAGE})
if(LINKAGE STREQUAL static)
  find_package(voxcl 0.1 REQUIRED COMPONENTS static)
  target_link_libraries(program PRIVATE voxcl::static)
else()
  find_package(voxcl 0.1 REQUIRED)
  target_link_libraries(program PRIVATE voxcl::voxcl)
endif()
