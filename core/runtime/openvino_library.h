#pragma once

#include "core/base/diagnostic.h"
#include "core/platform/process.h"

#include <memory>

namespace equant {

/// OpenVINO's C interface, which keeps its form from release to release. It is loaded at run time, so Equant builds and
/// runs without it.
class OpenVinoLibrary {
public:
    using Handle = std::shared_ptr<void>;

    /// Null if no release that is new enough is installed.
    static const OpenVinoLibrary* find();

    /// Throws `problem`, with OpenVINO's reason, if the function fails.
    template <class... Arguments>
    void call(const Message& problem, const char* name, Arguments... arguments) const {
        if (function<int(Arguments...)>(name)(arguments...) != 0) refuse(problem);
    }

    /// For the functions whose last parameter receives a new object, which the function `release` frees.
    template <class... Arguments>
    Handle create(const Message& problem, const char* name, const char* release, Arguments... arguments) const {
        void* object = nullptr;
        call(problem, name, arguments..., &object);
        return {object, function<void(void*)>(release)};
    }

    template <class Signature>
    Signature* function(const char* name) const {
        return reinterpret_cast<Signature*>(platform::findSymbol(m_library, name));
    }

    [[noreturn]] void refuse(const Message& problem) const;
    [[nodiscard]] void* core() const { return m_core; }

private:
    explicit OpenVinoLibrary(void* library) : m_library(library) {}
    static const OpenVinoLibrary* load();

    void* m_library;
    void* m_core = nullptr;
};

}  // namespace equant
