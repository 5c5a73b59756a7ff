find_package(Qt6 6.4 REQUIRED COMPONENTS Gui Test)
set(EQUANT_TEST_SECONDS 600 CACHE STRING "How long one suite of tests may take")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
target_link_libraries(test_support PUBLIC equant_core Qt6::Test)
target_compile_definitions(test_support PUBLIC QT_NO_KEYWORDS)

# One program for a folder of tests, since linking is slow, and one CTest entry for each `*_test.cpp` in it.
function(add_test_program name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(WIN32)
        list(FILTER sources EXCLUDE REGEX "failed_writes_test")  # it forks
    endif()
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_compile_options(${name} PRIVATE $<${gnu_like}:-O0>)  # test code compiles three times faster, and is never the hot part
    target_link_libraries(${name} PRIVATE test_support ${ARGN})
    compile_by_folder(${name})
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM suite)
        add_test(NAME ${name}.${suite} COMMAND ${name} ${suite})
        set(environment QT_QPA_PLATFORM=offscreen)
        if(NOT suite STREQUAL openvino_test)
            list(APPEND environment EQUANT_OPENVINO=none)
        endif()
        set_tests_properties(${name}.${suite} PROPERTIES TIMEOUT ${EQUANT_TEST_SECONDS} ENVIRONMENT "${environment}")
    endforeach()
endfunction()

find_package(ONNX CONFIG REQUIRED)
add_library(runtime_headers INTERFACE)
target_include_directories(runtime_headers SYSTEM INTERFACE ${ONNXRUNTIME_HEADERS})
add_test_program(core_tests core equant_core Qt6::Gui ONNX::onnx PkgConfig::Protobuf PkgConfig::FileFormats runtime_headers)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/test-data SYMBOLIC COPY_ON_ERROR)
if(EQUANT_PORTABLE)
    return()  # the others start programs, and link the library
endif()
add_subdirectory(${PROJECT_SOURCE_DIR}/core/api/example example)
add_test_program(app_tests app Equant::Equant)
add_dependencies(app_tests equant quantize_example)

# The Python module is tested as a wheel holds it.
add_test(NAME python.package COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component python
                                     --prefix ${PROJECT_BINARY_DIR}/python)
add_test(NAME python.module COMMAND ${EQUANT_PYTHON} -B -m unittest discover ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(python.package PROPERTIES FIXTURES_SETUP python)
set_tests_properties(python.module PROPERTIES FIXTURES_REQUIRED python TIMEOUT 600
                     ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)

foreach(helper score_boxes token_ids)
    add_executable(${helper} EXCLUDE_FROM_ALL benchmarks/${helper}.cpp)
    target_link_libraries(${helper} PRIVATE equant_core)
endforeach()

add_subdirectory(fuzz)

if(EQUANT_BUILD_STUDIO AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ui/CMakeLists.txt)
    add_subdirectory(ui)
endif()
