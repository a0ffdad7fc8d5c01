# The Python package. Its one compiled module uses the limited API, so it serves any later Python.
if(SKBUILD)
  set(required REQUIRED)
endif()
find_package(Python 3.10 ${required} QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "Building without the Python package: no headers of Python 3.10 or later")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/voxcl)
file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(voxcl_python MODULE ${sources})
target_compile_definitions(voxcl_python PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(voxcl_python PRIVATE ${library_of_programs} Python::Module Threads::Threads)
target_link_options(voxcl_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(voxcl_python PROPERTIES OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so
                                              C_VISIBILITY_PRESET hidden
                                              LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS voxcl_python DESTINATION voxcl COMPONENT wheel)
  install(TARGETS voxcl_command DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  return()
endif()

# Links to the sources make this folder a place to import from, with nothing installed.
file(MAKE_DIRECTORY ${package})
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/voxcl voxcl/*)
list(REMOVE_ITEM names __pycache__)
foreach(name ${names})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/voxcl/${name} ${package}/${name} SYMBOLIC)
endforeach()
