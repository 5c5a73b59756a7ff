# The libraries below SOURCES that bring no CMake files which work here.
cmake_minimum_required(VERSION 3.25)
project(PlainLibraries LANGUAGES C CXX)

# `package` is the name under which pkg-config finds it.
function(add_plain name package)
    file(GLOB sources ${ARGN})
    add_library(${name} STATIC ${sources})
    install(TARGETS ${name} DESTINATION lib)
    file(GENERATE OUTPUT ${package}.pc CONTENT "Name: ${package}\nDescription: ${name}\nVersion: 1000
Cflags: -I${CMAKE_INSTALL_PREFIX}/include ${flags}\nLibs: -L${CMAKE_INSTALL_PREFIX}/lib -l${name}\n")
    install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION lib/pkgconfig)
endfunction()

add_plain(z zlib ${SOURCES}/zlib/*.c)
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
add_plain(csv libcsv ${SOURCES}/libcsv/libcsv.c)
add_plain(xxhash libxxhash ${SOURCES}/xxhash/xxhash.c)
install(FILES ${SOURCES}/zlib/zlib.h ${SOURCES}/zlib/zconf.h ${SOURCES}/libcsv/csv.h ${SOURCES}/xxhash/xxhash.h
        DESTINATION include)

set(exif ${SOURCES}/libexif)
file(CONFIGURE OUTPUT exif/config.h CONTENT "#define GETTEXT_PACKAGE \"libexif\"\n")
file(CONFIGURE OUTPUT exif/libexif/_stdint.h CONTENT "#include <stdint.h>\n")
add_plain(exif libexif ${exif}/libexif/*.c ${exif}/libexif/*/*.c)
target_include_directories(exif PRIVATE ${exif} ${PROJECT_BINARY_DIR}/exif)
install(DIRECTORY ${exif}/libexif ${PROJECT_BINARY_DIR}/exif/libexif DESTINATION include FILES_MATCHING PATTERN *.h)

# ICU's data has 31 MB. Equant needs the characters' properties, the encodings' names, and the languages' in English.
set(icu ${SOURCES}/icu/source)
file(GLOB whole ${icu}/data/in/icudt*l.dat)
cmake_path(GET whole STEM data)
string(REGEX REPLACE "l$" "" entry ${data})
file(CONFIGURE OUTPUT kept.txt CONTENT
     "nfkc.nrm\nuemoji.icu\nulayout.icu\nunames.icu\ncnvalias.icu\nlang/en.res\nlang/root.res\nlang/pool.res\n")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/parts/lang)
foreach(command "icupkg;-x;kept.txt;-d;parts;${whole}" "icupkg;-tl;-a;kept.txt;-s;parts;--ignore-deps;new;${data}.dat"
                "genccode;${data}.dat")
    execute_process(COMMAND ${CMAKE_COMMAND} -E env --modify PATH=path_list_append:/usr/sbin ${command}
                    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(flags -DU_STATIC_IMPLEMENTATION)
add_plain(icu icu-i18n ${icu}/common/*.cpp ${icu}/i18n/regex*.cpp ${icu}/i18n/rematch.cpp ${icu}/i18n/repattrn.cpp
          ${icu}/i18n/ucln_in.cpp ${PROJECT_BINARY_DIR}/${data}_dat.c)
target_include_directories(icu PRIVATE ${icu}/common ${icu}/i18n)
target_compile_definitions(icu PRIVATE U_STATIC_IMPLEMENTATION U_ENABLE_DYLOAD=0 UCONFIG_NO_FILE_IO=1 ${data}_dat=${entry}_dat
                           "$<$<COMPILE_LANGUAGE:CXX>:U_COMMON_IMPLEMENTATION;U_I18N_IMPLEMENTATION>")
install(DIRECTORY ${icu}/common/unicode ${icu}/i18n/unicode DESTINATION include)
