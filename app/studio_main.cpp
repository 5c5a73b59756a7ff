#include "core/base/memory.h"
#include "core/base/resources.h"
#include "ui/base/text.h"
#include "ui/window/studio.h"

#include <QApplication>

namespace {

constexpr std::string_view kStudioUsage = R"(Usage: equant-studio [MODEL.onnx | PROJECT.equant]
       equant-studio FLOAT.onnx QUANTIZED.onnx [DATA | RECIPE.json]

A studio that quantizes ONNX models. Without a display, use the equant command.

  --demo     open the built-in model and quantize it
  --help     show this text
  --version  show the version
)";

}  // namespace

int main(int argc, char** argv) {
    using namespace equant;
    keepFreedMemory();
    // These are answered before Qt looks for a display.
    for (const std::string_view argument : std::span(argv + 1, argv + argc)) {
        if (argument == "--help" || argument == "-h") {
            fmt::print("{}", kStudioUsage);
            return 0;
        }
        if (argument == "--version") {
            fmt::print("equant-studio {}\n", version());
            return 0;
        }
    }
#ifdef Q_OS_LINUX
    if (!qEnvironmentVariableIsSet("DISPLAY") && !qEnvironmentVariableIsSet("WAYLAND_DISPLAY") &&
        !qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) {
        fmt::print(stderr, "equant-studio: there is no display. The equant command works without one.\n");
        return 1;
    }
#endif

    const QApplication application(argc, argv);
    QApplication::setOrganizationName("equant");
    QApplication::setApplicationName("equant-studio");
    QApplication::setDesktopFileName("equant-studio");
    const QString argument = QApplication::arguments().value(1);
    const QStringList words = QApplication::arguments().mid(1);
    const bool hasFlag = std::ranges::any_of(words, [](const QString& word) { return word.startsWith('-'); });
    if (words.size() > 3 || (hasFlag && words != QStringList{"--demo"})) {
        fmt::print(stderr, "{}", kStudioUsage);
        return 2;
    }

    ui::Studio studio;
    if (argument == "--demo") {
        studio.workspace().openDemo();
    } else if (words.size() > 1) {
        const auto pathOf = [&](int word) {
            return words.value(word).isEmpty() ? Path() : std::filesystem::absolute(ui::toPath(words[word]));
        };
        studio.workspace().openPair(pathOf(0), pathOf(1), pathOf(2));
    } else if (!argument.isEmpty()) {
        studio.workspace().open(std::filesystem::absolute(ui::toPath(argument)));
    }
    return QApplication::exec();
}
