find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Protobuf REQUIRED IMPORTED_TARGET GLOBAL protobuf)
pkg_check_modules(FileFormats REQUIRED IMPORTED_TARGET GLOBAL libzip libturbojpeg libtiff-4 libwebpdemux libexif libxxhash
                  icu-i18n libpng yaml-cpp pugixml sndfile)
find_package(TBB REQUIRED)
find_library(LIBCSV csv REQUIRED)
find_library(LIBSOXR soxr REQUIRED)
find_path(STB_HEADERS stb_image.h REQUIRED PATH_SUFFIXES stb)
find_path(RAPIDJSON_HEADERS rapidjson/reader.h REQUIRED)

# ONNX Runtime is loaded at run time. Packages carry this one.
set(runtime_name ${CMAKE_SHARED_LIBRARY_PREFIX}onnxruntime${CMAKE_SHARED_LIBRARY_SUFFIX})
if(WIN32)
    set(runtime_name onnxruntime.dll)
endif()
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h REQUIRED PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_file(ONNXRUNTIME_LIBRARY ${runtime_name} REQUIRED PATH_SUFFIXES lib lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64)
file(REAL_PATH ${ONNXRUNTIME_LIBRARY} runtime_file)
configure_file(${runtime_file} ${PROJECT_BINARY_DIR}/lib/equant/${runtime_name} COPYONLY)

include(base/embed_resources.cmake)
embed_resources(${CMAKE_CURRENT_BINARY_DIR}/resources.cpp ${PROJECT_SOURCE_DIR}/resources targets/*.json detectors/*.json
                image-processors.json demo/*)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/core/(api|platform/posix)/")
else()
    list(FILTER sources EXCLUDE REGEX "/core/(api|platform/windows)/")
endif()
add_library(equant_core STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
target_include_directories(equant_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(equant_core SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS} ${STB_HEADERS} ${RAPIDJSON_HEADERS})
# Hot loops are plain loops under `omp simd`, which needs no OpenMP runtime.
target_compile_options(equant_core PRIVATE "$<${gnu_like}:-fopenmp-simd;-fno-math-errno;-fno-trapping-math>")
target_link_libraries(equant_core
    PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE Eigen3::Eigen ONNX::onnx PkgConfig::Protobuf PkgConfig::FileFormats TBB::tbb ${LIBCSV} ${LIBSOXR} ${CMAKE_DL_LIBS})

compile_by_folder(equant_core)
target_include_directories(equant_core_index SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS} ${STB_HEADERS} ${RAPIDJSON_HEADERS})
add_subdirectory(api)
