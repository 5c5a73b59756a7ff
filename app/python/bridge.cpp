// The functions that the Python module calls through ctypes. Each returns an event as JSON, which lasts until the
// next call on that thread.
#include "app/python/job.h"
#include "core/data/formats/npy.h"

using equant::Json;
using equant::cli::PythonJob;

namespace {

const char* eventOf(const std::function<void(Json&)>& step) noexcept {
    thread_local std::string text;
    Json event{{"event", "none"}};
    try {
        step(event);
    } catch (const std::exception&) {
        event = equant::cli::failureEvent();
    }
    text = event.dump(-1, ' ', false, Json::error_handler_t::replace);
    return text.c_str();
}

}  // namespace

extern "C" {

const char* equantStart(PythonJob** job, const char* call) {
    return eventOf([&](Json&) {
        *job = new PythonJob;
        (*job)->start(Json::parse(call));
    });
}

/// `npy` is an array as NumPy saves it. Without one, the batch is complete.
const char* equantFeed(PythonJob* job, const char* folder, const char* name, const char* npy, size_t size) {
    return eventOf([&](Json&) {
        job->feed(folder, name, size == 0 ? equant::Tensor() : equant::parseNpy(equant::Bytes::of({npy, size})));
    });
}

const char* equantRun(PythonJob* job) {
    return eventOf([&](Json&) { job->run(); });
}

const char* equantWait(PythonJob* job, double seconds) {
    return eventOf([&](Json& event) { event = job->wait(seconds); });
}

const char* equantAnswer(PythonJob* job, double figure) {
    return eventOf([&](Json&) { job->answer(figure); });
}

/// Stops the work, if it still runs, and waits for that.
const char* equantEnd(PythonJob* job) {
    return eventOf([&](Json&) { delete job; });
}
}
