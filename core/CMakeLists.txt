find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(onnxruntime CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FileFormats REQUIRED IMPORTED_TARGET libzip libturbojpeg libtiff-4 libwebpdemux libexif libxxhash icu-i18n
                  libpng yaml-cpp pugixml sndfile soxr)
find_package(TBB REQUIRED)
find_library(LIBCSV csv REQUIRED)
find_library(ONEDNN dnnl REQUIRED)
find_path(STB_HEADERS stb_image.h REQUIRED PATH_SUFFIXES stb)
find_path(RAPIDJSON_HEADERS rapidjson/reader.h REQUIRED)
find_library(UTF8PROC utf8proc REQUIRED)

# Some packages put ONNX Runtime's headers in a folder that its CMake target does not name.
get_target_property(runtime_library onnxruntime::onnxruntime LOCATION)
cmake_path(GET runtime_library PARENT_PATH runtime_folder)
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h REQUIRED HINTS ${runtime_folder}/../include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)

include(base/embed_resources.cmake)
embed_resources(${CMAKE_CURRENT_BINARY_DIR}/resources.cpp ${PROJECT_SOURCE_DIR}/resources targets/*.json detectors/*.json
                image-processors.json demo/*)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/core/api/")
add_library(equant_core STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
target_include_directories(equant_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(equant_core SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS} ${STB_HEADERS} ${RAPIDJSON_HEADERS})
# Hot loops are plain loops under `omp simd`. Only oneDNN uses the OpenMP runtime.
target_compile_options(equant_core PRIVATE -fopenmp-simd -fno-math-errno -fno-trapping-math)
target_link_libraries(equant_core
    PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE Eigen3::Eigen ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf onnxruntime::onnxruntime PkgConfig::FileFormats
            TBB::tbb ${ONEDNN} gomp ${LIBCSV} ${UTF8PROC})

# Conda's libraries need its C++ runtime, which is newer than the system's.
if(EXISTS ${runtime_folder}/../conda-meta AND EXISTS ${runtime_folder}/libstdc++.so.6)
    target_link_libraries(equant_core PUBLIC ${runtime_folder}/libstdc++.so.6)
    set(EQUANT_CONDA_LIBRARIES ${runtime_folder})
    set(EQUANT_CONDA_LIBRARIES ${runtime_folder} PARENT_SCOPE)
endif()

compile_by_folder(equant_core)
target_include_directories(equant_core_index SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS} ${STB_HEADERS} ${RAPIDJSON_HEADERS})
add_subdirectory(api)
