#pragma once

#include "core/base/diagnostic.h"

#include <limits>

// What `fields()` may say of a member, after its key and the member itself. One with a Label is an option: its flag,
// its field in the studio and its checks all come from that one declaration.
namespace equant {

/// English texts that translations know.
struct Label {
    std::string_view title;
    std::string_view help;
};

/// For a number, or for each number of a list.
struct Limits {
    static constexpr double kNone = std::numeric_limits<double>::infinity();

    double least = -kNone;
    double most = kNone;
    bool excludesLeast = false;
    bool excludesMost = false;
    bool (*rule)(double) = nullptr;  ///< what bounds cannot say
    std::string_view ruleText;
    std::string_view code = "recipe-value";  ///< of the error

    static constexpr Limits above(double least, double most = kNone) { return {least, most, true}; }
    static constexpr Limits finite() { return {-kNone, kNone, true, true}; }

    [[nodiscard]] bool allow(double value) const;
    [[nodiscard]] std::string text() const;
};

/// For a text that names an entry of a list.
struct Choices {
    std::vector<std::string> (*names)();
    bool allowsOthers = false;
};

/// The code of every finding that says that a setting has no effect. Its first argument is the setting's key.
constexpr std::string_view kIdleSettingCode = "idle-setting";

/// When the option has no effect, and the message that says so.
struct IdleIf {
    bool holds;
    const Message& reason;
};

}  // namespace equant
