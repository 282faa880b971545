find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

tailwalk_sources(sources .)
Python_add_library(tailwalk_python MODULE WITH_SOABI ${sources})
target_link_libraries(tailwalk_python PRIVATE tailwalk::client pybind11::headers)

# With build/PRESET/python on PYTHONPATH, the package imports from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/tailwalk)
set_target_properties(tailwalk_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tailwalk tailwalk/*.py*)
foreach(file IN LISTS files ITEMS py.typed)
  configure_file(tailwalk/${file} ${package}/${file} COPYONLY)
endforeach()

install(TARGETS tailwalk_python DESTINATION tailwalk COMPONENT python EXCLUDE_FROM_ALL)
