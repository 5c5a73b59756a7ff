# Qt and QCustomPlot for a package's studio and tests. ./run reads this file.

# Debian's Qt gives the tools that run during a build.
qt_host_flags() {
    local packages=(/usr/lib/*/cmake/Qt6)
    echo -DQT_HOST_PATH=/usr "-DQT_HOST_PATH_CMAKE_DIR=${packages%/*}" "-DQt6LinguistTools_DIR=${packages}LinguistTools"
}

# Qt's makers ship their Linux build in PySide's wheel. It runs what was compiled with Debian's older headers.
unpack_qt() {
    local wheel=$1/work/qt-wheel tag=manylinux_2_28_x86_64
    [[ $2 == x86_64 ]] || tag=manylinux_2_31_$2
    unpack_wheel qt "$tag" "$wheel"
    rm -rf "$1/qt"
    mkdir -p "$1/qt"
    (
        cd "$wheel/PySide6/Qt"
        cp --parents -t "$1/qt" lib/libQt6{Core,DBus,Gui,OpenGL,PrintSupport,Svg,Test,Widgets,XcbQpa}.so.6 lib/libicu* \
            plugins/platforms/libq{xcb,offscreen}.so plugins/imageformats/libq{svg,jpeg}.so plugins/platforminputcontexts/lib{compose,ibus}*.so
    )
    install -Dm644 -t "$1/licences/qt" /usr/share/doc/qt6-base-dev/copyright /usr/share/common-licenses/LGPL-3
    rm -rf "$wheel"
}

# Its Windows build is for Microsoft's compiler alone.
compile_qt() {
    local flags
    mapfile -t flags < <({ qt_host_flags; grep -v '^#' "$root/libraries/qt/options.txt"; } | xargs -n 1)
    once "$sources" qt6-base "" fetch_source qt6-base
    compile "$1" qt "$sources/qt6-base" "${flags[@]}"
    install -Dm644 -t "$1/licences/qt" "$sources/qt6-base/debian/copyright" /usr/share/common-licenses/LGPL-3
}

# install_qt PREFIX PLATFORM
install_qt() {
    local sources=$cache/sources
    if [[ $2 == windows ]]; then
        once "$1" qt "$(<"$root/libraries/qt/options.txt")" compile_qt "$1"
    else
        once "$1" qt "$(listed qt)" unpack_qt "$1" "$2"
        install -CDm644 -t "$1/lib/cmake/Qt6" "$root"/libraries/qt/Qt6Config*.cmake
    fi
    once "$sources" qcustomplot "" fetch_source qcustomplot
    install -CDm644 -t "$1/lib/cmake/QCustomPlotQt6" "$sources"/qcustomplot/qcustomplot.{h,cpp} "$root/libraries/qt/QCustomPlotQt6Config.cmake"
    install -Dm644 -t "$1/licences/qcustomplot" "$sources/qcustomplot/GPL.txt"
}
