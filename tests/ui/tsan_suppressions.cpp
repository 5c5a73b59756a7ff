// Qt Test joins its watchdog through a lock that ThreadSanitizer cannot see, which on a busy machine looks like a race.
extern "C" const char* __tsan_default_suppressions() {
    return "called_from_lib:libQt6Test.so\n"
           "race:QWaitCondition::~QWaitCondition\n";
}
