set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB schemas CONFIGURE_DEPENDS tailwalk/v1/*.proto)

tailwalk_layer(proto .)
foreach(schema ${schemas})
  cmake_path(GET schema STEM name)
  set(output ${generated}/tailwalk/v1/${name}.pb)
  add_custom_command(OUTPUT ${output}.cc ${output}.h DEPENDS ${schema}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out ${generated} ${schema})
  target_sources(tailwalk_proto PRIVATE ${output}.cc ${output}.h)
endforeach()

target_include_directories(tailwalk_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(tailwalk_proto
  PUBLIC tailwalk::graph protobuf::libprotobuf
  PRIVATE Boost::json Boost::url OpenSSL::SSL spdlog::spdlog Threads::Threads)
