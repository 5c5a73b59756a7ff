# ONNX's C++ library, from the sources that its wheel holds in the folder SOURCE.
cmake_minimum_required(VERSION 3.25)
project(ONNX VERSION ${VERSION} LANGUAGES CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Protobuf REQUIRED protobuf)
find_program(PROTOC protoc REQUIRED)

set(made ${PROJECT_BINARY_DIR}/include)
configure_file(${SOURCE}/onnx/common/version.h.in ${made}/onnx/common/version.h @ONLY)
execute_process(COMMAND ${PROTOC} --cpp_out=${made} onnx/onnx-ml.proto onnx/onnx-operators-ml.proto onnx/onnx-data.proto
                WORKING_DIRECTORY ${SOURCE} COMMAND_ERROR_IS_FATAL ANY)

if(WIN32 AND CMAKE_HOST_LINUX)
    # ONNX spells it so, and here the case counts.
    file(WRITE ${made}/Windows.h "#include <windows.h>\n")
    install(FILES ${made}/Windows.h DESTINATION include)
endif()

if(MINGW)
    # Only Microsoft's compiler takes that value as a template's argument.
    file(READ ${SOURCE}/onnx/common/scoped_resource.h header)
    string(REPLACE "<INVALID_HANDLE_VALUE," "<HANDLE{}," header "${header}")
    file(WRITE ${SOURCE}/onnx/common/scoped_resource.h "${header}")
endif()

file(GLOB_RECURSE sources ${SOURCE}/onnx/*.cc ${made}/*.cc)
list(FILTER sources EXCLUDE REGEX "/onnx/(test/|cpp2py_export)")
add_library(onnx STATIC ${sources})
target_compile_features(onnx PRIVATE cxx_std_20)
target_compile_definitions(onnx PUBLIC ONNX_NAMESPACE=onnx ONNX_ML=1 ONNX_USE_LITE_PROTO=1)
target_include_directories(onnx PRIVATE ${SOURCE} ${made} ${Protobuf_INCLUDE_DIRS} INTERFACE $<INSTALL_INTERFACE:include>)
target_precompile_headers(onnx PRIVATE ${SOURCE}/onnx/defs/schema.h)

install(TARGETS onnx EXPORT ONNX DESTINATION lib)
install(EXPORT ONNX NAMESPACE ONNX:: FILE ONNXConfig.cmake DESTINATION lib/cmake/ONNX)
install(DIRECTORY ${SOURCE}/onnx ${made}/onnx DESTINATION include FILES_MATCHING PATTERN *.h)
