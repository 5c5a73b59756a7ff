# One libFuzzer program for each reader, from only the sources that it needs. `./run fuzz` builds and runs them.
cmake_minimum_required(VERSION 3.25)
project(EquantFuzzers LANGUAGES CXX)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(ONNX CONFIG REQUIRED)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
include_directories(${root})
add_compile_definitions(_GLIBCXX_ASSERTIONS NDEBUG)
add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(sources platform/posix/file_calls platform/posix/process
            base/diagnostic base/encoding base/files base/folder base/json base/options base/text base/zip data/samples/conform
            checkpoint/safetensors data/formats/npy data/formats/table data/formats/texts
            data/formats/text_json data/formats/text_tables data/formats/text_tags data/formats/yaml_text
            data/labels/class_names data/labels/labels data/labels/sample_table data/labels/truths_coco
            data/labels/truths_transcripts data/labels/truths_voc data/labels/truths_yolo text/overrides text/sentence_piece tasks/pixel_runs
            text/added_tokens text/assembly text/character_map text/normalizers text/pattern text/splitters text/tokenizer text/vocabularies
            graph/functions graph/graph graph/model_file graph/old_operators graph/opset graph/proto_read graph/proto_write graph/tensor graph/tensor_cast)
list(TRANSFORM sources REPLACE ".+" "${root}/core/\\0.cpp")
add_library(readers STATIC ${sources})
target_link_libraries(readers PUBLIC fmt::fmt nlohmann_json::nlohmann_json
                      PRIVATE csv pugixml yaml-cpp icui18n icuuc xxhash zip Eigen3::Eigen ONNX::onnx protobuf)

foreach(reader json labels model npy safetensors sentence_piece texts tokenizer truths)
    add_executable(fuzz_${reader} ${reader}.cpp)
    target_link_libraries(fuzz_${reader} PRIVATE readers)
endforeach()
