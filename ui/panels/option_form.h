#pragma once

#include "core/base/enum_names.h"
#include "ui/base/text.h"

#include <QWidget>
#include <functional>
#include <map>

class QFormLayout;

namespace equant::ui {

/// The label of a recipe key; a key without one is shown as it is.
QString optionLabel(const char* key);

/// Editors for the members of an options struct, which must outlive the form. Pass it to the struct's `fields()`, or
/// call it with single members.
class OptionForm : public QWidget {
    Q_OBJECT
public:
    OptionForm();

    template <class T>
    OptionForm& operator()(const char* key, T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            addSwitch(key, value);
        } else if constexpr (NamedEnum<T>) {
            addChoice(key, allNames<T>(), [&] { return int(value); }, [&](int index) { value = T(index); });
        } else if constexpr (requires { enumNames(*value); }) {
            auto names = allNames<typename T::value_type>();
            names.insert(names.begin(), tr("automatic").toStdString());
            addChoice(
                key, names, [&] { return value ? int(*value) + 1 : 0; },
                [&](int index) { value = index == 0 ? T() : T(typename T::value_type(index - 1)); });
        } else if constexpr (requires { value.fields(*this); }) {
            addHeading(key);
            value.fields(*this);
            addHeading(nullptr);
        } else if constexpr (requires { parse(QString(), value); }) {
            addText(
                key, [&] { return spell(value); }, [&](const QString& text) { return parse(text, value); },
                std::is_same_v<T, std::optional<double>> ? tr("automatic") : QString());
        }
        // What is left, such as tables by node name, is set in a recipe file.
        return *this;
    }

    void addChoice(const char* key, const std::vector<std::string>& names, std::function<int()> read,
                   std::function<void(int)> write);
    void addRow(const char* key, QWidget* editor);
    /// Shows the values again, after something else has changed them.
    void reload();
    [[nodiscard]] bool isEmpty() const { return m_reloaders.empty(); }

Q_SIGNALS:
    void edited();

private:
    void addSwitch(const char* key, bool& value);
    void addText(const char* key, std::function<QString()> read, std::function<bool(const QString&)> write,
                 const QString& whenEmpty);
    void addHeading(const char* key);

    template <class T>
        requires std::is_arithmetic_v<T>
    static bool parse(const QString& text, T& value) {
        bool isNumber = false;
        const double number = text.toDouble(&isNumber);
        if (!isNumber || !(std::abs(number) <= std::min(double(std::numeric_limits<T>::max()), 9e15))) return false;
        if (std::is_integral_v<T> && (number < 0 || number != std::floor(number))) return false;
        value = T(number);
        return true;
    }
    static bool parse(const QString& text, std::string& value);
    static bool parse(const QString& text, Path& value);
    static bool parse(const QString& text, std::optional<double>& value);
    template <class T>
    static bool parse(const QString& text, std::vector<T>& values) {
        std::vector<T> parsed;
        for (const QString& part : text.split(',', Qt::SkipEmptyParts)) {
            if (!parse(part.trimmed(), parsed.emplace_back())) return false;
        }
        values = std::move(parsed);
        return true;
    }

    template <class T>
    static QString spell(const T& value) {
        if constexpr (std::is_same_v<T, Path>) {
            return fromPath(value);
        } else if constexpr (std::is_same_v<T, std::optional<double>>) {
            return value ? spell(*value) : QString();
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            return qs(fmt::to_string(value));
        } else {
            QStringList parts;
            for (const auto& item : value) parts << spell(item);
            return parts.join(", ");
        }
    }

    QFormLayout* m_layout;
    std::vector<std::function<void()>> m_reloaders;
};

}  // namespace equant::ui
